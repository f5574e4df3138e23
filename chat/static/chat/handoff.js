// While staff have the conversation: where their reply goes, and whether it has been read.

import { remembered } from "./connection.js";

export class Handoff {
  #latest = 0;
  #seen = 0;
  #editing = false;
  #state = { handler: "clerk" };

  /** `widget` has ask(frame), its launcher and its connection. */
  constructor(root, widget) {
    const find = (selector) => root.querySelector(selector);
    Object.assign(this, { widget, panel: find(".clerk-panel"), bar: find(".clerk-handed"), dot: widget.launcher.querySelector(".clerk-unread") });
    // Out of the page until it is needed, where a browser would take it for the page's own form.
    this.form = document.importNode(find(".clerk-handed template").content.firstElementChild, true);
    this.field = this.form.querySelector("input");
    this.promise = find(".clerk-handed__address");
    this.change = find("[data-clerk-change-address]");
    this.awaited = remembered("localStorage", "staff" in root.dataset ? "clerk.staff.awaited" : "clerk.awaited");
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#editing = false;
      this.panel.focus();
      widget.ask({ type: "contact", email: this.field.value });
    });
    this.change.addEventListener("click", () => {
      this.#editing = true;
      this.field.value = this.#state.email;
      this.#draw();
      this.field.focus();
    });
    document.addEventListener("visibilitychange", () => this.read());
  }

  clear() {
    this.#latest = this.#seen = 0;
    this.field.value = "";
  }

  follow(frame) {
    if (frame.type === "ready") this.#seen = frame.seen;
    if (frame.type === "ready" || frame.type === "state") {
      this.#state = { ...this.#state, ...frame };
      this.#draw();
    }
    const news = (frame.transcript ?? [frame]).findLast(({ type, news }) => type === "staff" || news);
    if (news) this.#latest = news.seq;
    if (news || !this.#latest) this.dot.setAttribute("aria-label", this.dot.dataset[news?.type === "staff" ? "staff" : "other"]);
    if (news || ["ready", "state", "tool_result"].includes(frame.type)) this.read();
  }

  /** Staff's reply is emailed unless the server soon hears that it has been on screen. */
  read() {
    const inView = !document.hidden && !this.panel.hidden && !this.panel.hasAttribute("data-earlier");
    if (this.#latest > this.#seen && inView && this.widget.connection.notify({ type: "seen", seq: this.#latest })) {
      this.#seen = this.#latest;
    }
    const { handler, others_awaited: others, others_unread: unread } = this.#state;
    this.dot.hidden = this.#latest <= this.#seen && !unread;
    this.panel.querySelector("[data-clerk-earlier] .clerk-unread").hidden = !unread;
    // While something may come, the next page connects without waiting for the chat to be opened.
    const isDue = [...this.panel.querySelectorAll(".clerk-log > .clerk-entry")].at(-1)?.querySelector("[data-clerk-until]");
    this.awaited.set(handler !== "clerk" || !this.dot.hidden || others || isDue ? "yes" : null);
  }

  #draw() {
    const { handler, email, signed_in: signedIn } = this.#state;
    this.bar.hidden = handler === "clerk";
    const asking = !this.bar.hidden && !signedIn && (!email || this.#editing);
    if (!asking) this.form.remove();
    else if (!this.form.isConnected) this.bar.prepend(this.form);
    this.promise.hidden = !email || asking;
    this.promise.querySelector("b").textContent = email;
    this.change.hidden = signedIn;
  }
}
