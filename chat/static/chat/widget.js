// The panel: opening and closing it, the composer, and what its buttons send.

import { Connection, remembered } from "./connection.js";
import { Earlier } from "./earlier.js";
import { addRow, fieldsOf, uploadFiles } from "./forms.js";
import { Handoff } from "./handoff.js";
import { aboutPage } from "./page.js";
import { PhotoTray } from "./photos.js";
import { fitToScreen, phone, Visit } from "./screen.js";
import { Transcript } from "./transcript.js";
import { isSamePerson, Unsent } from "./unsent.js";

const CHORES = ["list", "delete", "rate", "contact"];
const PING_MS = 5000;

export class Widget {
  /** The frames that have not had their `done`. */
  #owed = [];
  #linked = location.search.match(/[?&]chat=([0-9a-f-]{36})(&|$)/)?.[1];
  #busyElsewhere = false;
  #resumed = false;
  #mode = "model";
  #hasModel = true;
  /** The last `ready` frame, which says whose chat this is. */
  #person = null;
  /** The composer holds the message that did not go through. */
  #showsUnsent = false;
  /** That message has just met a sign-out, so its writer is still there. */
  #cutOff = false;
  #handler = "clerk";
  #opener = null;
  #unheard = [];

  constructor(root) {
    const find = (selector) => root.querySelector(selector);
    this.root = root;
    this.launcher = document.querySelector(".clerk-launcher");
    this.panel = find(".clerk-panel");
    this.status = find(".clerk-status");
    this.step = find(".clerk-step");
    this.composer = find(".clerk-composer");
    this.input = find(".clerk-composer textarea");
    this.transcript = new Transcript(this.panel);
    this.connection = new Connection({ ...root.dataset, staff: "staff" in root.dataset }, this);
    this.earlier = new Earlier(this.panel, this);
    this.handoff = new Handoff(root, this);
    this.photos = new PhotoTray(this.panel, this);
    this.wasOpen = remembered("sessionStorage", "clerk.open");
    this.unsent = new Unsent("staff" in root.dataset);

    document.addEventListener("click", (event) => this.#clicked(event));
    this.panel.addEventListener("submit", (event) => this.#submitted(event));
    this.panel.addEventListener("keydown", (event) => this.#pressed(event));
    this.input.addEventListener("input", () => this.#inputChanged());
    // A worker that dies in mid-answer tells nobody.
    setInterval(() => this.#busyElsewhere && !this.#owed.length && this.connection.notify({ type: "ping" }), PING_MS);
    this.fitScreen = fitToScreen(root, this.panel);
    this.visit = new Visit((open) => (open ? this.open({ focus: false }) : this.close()));
    if (this.#linked) this.connection.resume(this.#linked);
    // On a phone the panel would cover the page that the visitor has just asked for.
    if (this.#linked || this.visit.isInChat || (this.wasOpen.get() && !phone.matches)) this.open({ focus: false });
    else if (this.handoff.awaited.get()) this.connection.start();
  }

  open({ focus = true } = {}) {
    if (this.panel.hidden) this.#opener = focus ? document.activeElement : null;
    this.#setOpen(true);
    this.visit.enter();
    this.connection.start();
    this.handoff.read();
    if (this.input.value) this.#inputChanged();
    if (focus) this.#focus();
  }

  close() {
    this.earlier.show(false);
    this.#setOpen(false);
    this.visit.leave();
    (this.#opener?.matches("button, a") ? this.#opener : this.launcher).focus();
  }

  say(text, photos) {
    // Its echo may have other words, since the server hides secrets.
    const message = { type: "message", text, photos, ref: Math.random().toString(36).slice(2), ...aboutPage(this.root) };
    this.#unheard.push(message);
    this.#send(message);
  }

  /** Send a frame that starts no answer. */
  ask(frame) {
    this.#owed.push(frame);
    this.connection.send(frame);
  }

  /** Go to an earlier conversation or, with none named, to a new one. */
  resume(id) {
    this.earlier.show(false);
    if (!id) this.connection.startOver();
    else if (id !== this.connection.conversation) this.connection.resume(id);
    this.handoff.read();
    this.#focus();
  }

  onStatus(name) {
    this.status.textContent = this.status.dataset[name];
    this.status.dataset.state = name;
    if (name === "offline" || name === "refused") this.#settleUp(this.connection.waiting);
  }

  onReset() {
    this.transcript.clear();
    this.handoff.clear();
    this.photos.clear();
    this.#resumed = this.#busyElsewhere = false;
    this.#settleUp(this.connection.waiting);
  }

  /** Whoever was here has gone, so nothing of theirs stays, or is sent as the next person's. */
  onLeft() {
    this.connection.dropWaiting();
    if (this.#unheard.length) this.unsent.keep(this.#takeUnheard(), this.#person, true);
    if (!this.#cutOff) this.#emptyComposer();
    this.earlier.clear();
    this.#person = null;
  }

  onFrame(frame) {
    if (this.earlier.take(frame)) return;
    if (frame.type === "ready" || frame.type === "state") this.#busyElsewhere = frame.busy;
    if (frame.type === "ready") {
      this.#mode = frame.mode;
      this.#hasModel = frame.mode === "model";
      this.onStatus(frame.mode);
      this.panel.querySelector(".clerk-disclosure").textContent = frame.disclosure;
      this.transcript.drafts.belongTo(frame.conversation);
      this.transcript.restore(frame.transcript, frame.busy);
      this.#followLink(frame);
      frame.transcript.forEach((entry) => this.#heard(entry));
      this.#meet(frame);
      this.#settleUp(this.connection.waiting);
    }
    if (frame.type === "ready" || frame.type === "state") {
      this.#handler = frame.handler;
      if (!frame.busy) this.transcript.feedback.finish();
    } else if (frame.type === "text") {
      this.#mode = frame.guided ? "guided" : "model";
      if (!frame.guided) this.transcript.stream(frame);
    } else if (frame.type === "retract") {
      this.transcript.dropDraft();
    } else if (frame.type === "done") {
      this.transcript.feedback.finish();
      const answered = this.#owed.findIndex(({ type }, index) => !frame.ahead || (index && type === frame.ahead));
      this.#settleUp(this.#owed.filter((_, index) => index !== answered));
    } else if (frame.type !== "tool_call") {
      this.#heard(frame);
      const node = this.transcript.add(frame);
      if (frame.type === "form" && !frame.replayed && !phone.matches && !this.input.value) {
        node?.querySelector("[aria-invalid], input, select, textarea")?.focus({ preventScroll: true });
      }
    }
    // A change made in another tab, or while offline, shows on this page too.
    const missed = this.#resumed ? (frame.transcript ?? []) : [];
    this.#resumed ||= frame.type === "ready";
    for (const result of [frame, ...missed].filter(({ type }) => type === "tool_result")) {
      const { tool, ok, data, effect } = result;
      document.dispatchEvent(new CustomEvent("clerk:result", { detail: { tool, ok, data, effect } }));
    }
    this.handoff.follow(frame);
    this.photos.follow(frame, !this.#owed.length);
    this.#refresh(frame);
  }

  /** An email's link names a conversation, which opens only for its own person. */
  #followLink({ conversation, signed_in: signedIn }) {
    if (this.#linked && this.#linked !== conversation) {
      this.transcript.add({ type: "notice", code: signedIn ? "" : "sign_in", message: this.panel.dataset.notYours });
    } else if (this.#linked) {
      const url = new URL(location.href);
      url.searchParams.delete("chat");
      history.replaceState(history.state, "", url);
    }
    this.#linked = null;
  }

  #meet(ready) {
    const before = this.#person;
    if (before && !isSamePerson(before, ready)) this.onLeft();
    this.#person = ready;
    if (this.unsent.claim(ready)) {
      this.input.value ||= this.unsent.text;
      this.#showsUnsent = true;
      this.#inputChanged();
    } else if (this.unsent.text) {
      if (before?.signed_in) this.transcript.add({ type: "notice", code: "sign_in", message: this.panel.dataset.signedOut });
    } else if (this.#showsUnsent && !this.#cutOff) this.#emptyComposer();
    this.#cutOff = false;
  }

  #emptyComposer() {
    this.#showsUnsent = false;
    this.input.value = "";
    this.#inputChanged();
  }

  #takeUnheard() {
    return [...this.#unheard.splice(0).map(({ text }) => text), this.input.value].join("\n").trim();
  }

  #heard(frame) {
    if (frame.type === "said") this.#unheard = this.#unheard.filter(({ ref }) => ref !== frame.ref);
  }

  /** When nothing more is owed, a message that never arrived goes back into the composer. */
  #settleUp(owed) {
    this.#owed = owed;
    if (!owed.length) {
      this.panel.querySelectorAll("[data-clerk-verdict]").forEach((button) => (button.disabled = false));
      this.transcript.dropDraft();
    }
    if (!owed.length && this.#unheard.length && this.status.dataset.state !== "offline") {
      this.input.value = this.#takeUnheard();
      this.#showsUnsent = true;
      this.#cutOff = this.connection.isExpelled;
      this.unsent.keep(this.input.value, this.#person, this.#cutOff);
      this.#inputChanged();
    }
    this.#refresh();
  }

  #refresh(frame) {
    if (frame) this.onStatus(this.#handler === "clerk" ? this.#mode : this.#handler);
    const streaming = frame?.type === "text" && !frame.guided;
    const working = this.#busyElsewhere || this.#owed.some(({ type }) => !CHORES.includes(type));
    this.step.hidden = !working || streaming;
    this.step.lastElementChild.textContent = frame?.type === "tool_call" ? `${frame.title}…` : "";
    const stop = this.panel.querySelector("[data-clerk-stop]");
    if (!working && document.activeElement === stop) this.#focus();
    stop.hidden = !working || !this.#hasModel || this.#handler !== "clerk";
    if (!working) this.transcript.dropSlowNotice();
    const waiting = this.#owed.slice(this.#busyElsewhere ? 0 : 1);
    this.transcript.showQueued(waiting.filter((each) => this.#unheard.includes(each)).map(({ text }) => text));
    this.transcript.scroll();
  }

  #send(frame) {
    this.earlier.show(false);
    // A second tap on what has not been answered yet is impatience, and no wish for a second shirt.
    const repeats = (owed) => JSON.stringify(owed) === JSON.stringify(frame);
    if (frame.type === "message" || !this.#owed.some(repeats)) this.ask(frame);
    this.transcript.follow();
    this.#refresh();
  }

  #clicked(event) {
    const target = event.target.closest?.("button, a, [data-clerk-open], [data-clerk-say]");
    if (!target) return;
    const data = target.dataset;
    const inPanel = this.panel.contains(target);
    if ("clerkOpen" in data || "clerkSay" in data) {
      event.preventDefault();
      this.open();
      if (data.clerkSay) this.say(data.clerkSay.trim());
    }
    if (!inPanel) return;
    if ("clerkCall" in data || "clerkForm" in data) {
      // The second click of a double click would add a thing to the cart twice.
      if (event.detail > 1) return;
      const type = "clerkCall" in data ? "call" : "form";
      this.#send({ type, tool: data.clerkCall ?? data.clerkForm, arguments: JSON.parse(data.arguments), layout: data.layout });
    } else if ("clerkVerdict" in data) {
      this.#focus();
      this.transcript.approvals.press(target).forEach((frame) => this.#send(frame));
    } else if ("clerkSignIn" in data) {
      const url = new URL(target.href);
      url.searchParams.set("next", location.pathname + location.search);
      target.href = url;
    } else if ("clerkRetry" in data) {
      this.#focus();
      this.say(this.transcript.feedback.lastSaid);
    } else if ("clerkTakeBack" in data) {
      this.#focus();
      this.#send({ type: "take_back" });
    } else if ("clerkNew" in data) this.resume(null);
    else if ("clerkRate" in data) this.ask(this.transcript.feedback.press(target));
    else if ("clerkAddRow" in data) addRow(target);
    else if ("clerkStop" in data) this.connection.send({ type: "cancel" });
    else if ("clerkClose" in data) this.close();
    else if (event.detail > 1 && target.form) event.preventDefault();
  }

  async #submitted(event) {
    const form = event.target;
    const tool = form.getAttribute("data-tool");
    if (form === this.composer) {
      event.preventDefault();
      if (this.photos.holdsBack()) return;
      const text = this.input.value.trim();
      const photos = this.photos.take();
      this.input.value = "";
      this.#inputChanged();
      if (text || photos) this.say(text, photos);
    } else if (tool) {
      event.preventDefault();
      const type = event.submitter?.hasAttribute("data-clerk-next") ? "form" : "call";
      if (form.querySelector("[data-files]")) {
        if (form.ariaBusy) return;
        form.ariaBusy = "true";
        const arrived = await uploadFiles(form, this.connection.conversation);
        form.ariaBusy = null;
        if (!arrived) return;
      }
      this.#send({ type, tool, fields: fieldsOf(form, event.submitter) });
    }
  }

  #pressed(event) {
    // Safari ends the composition before it reports the Enter that confirmed it, as key 229.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Escape") this.earlier.shown ? this.resume(this.connection.conversation) : this.close();
    if (event.key === "Enter" && !event.shiftKey && event.target === this.input) {
      event.preventDefault();
      this.composer.requestSubmit();
    }
  }

  /** On a phone, focusing the composer would raise the keyboard over what there is to read. */
  #focus() {
    (phone.matches ? this.panel : this.input).focus({ preventScroll: true });
  }

  #setOpen(open) {
    this.panel.hidden = !open;
    this.launcher.hidden = open;
    this.launcher.setAttribute("aria-expanded", open);
    this.wasOpen.set(open ? "yes" : null);
    this.fitScreen();
  }

  #inputChanged() {
    if (this.#showsUnsent && this.unsent.text) this.unsent.edit(this.input.value);
    this.#showsUnsent &&= Boolean(this.input.value);
    this.input.style.height = "auto";
    if (this.input.value) this.input.style.height = `${this.input.scrollHeight}px`;
  }
}
