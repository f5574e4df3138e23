// The conversation on screen. Only `html` fields, which the server made safe, become markup.

import { Feedback } from "./feedback.js";
import { prepareForms } from "./forms.js";
import { withPhotos } from "./photos.js";

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export class Transcript {
  #shown = new Set();
  #draft = null;
  #following = true;
  #anchor = null;

  constructor(panel) {
    this.panel = panel;
    this.log = panel.querySelector(".clerk-log");
    this.queued = panel.querySelector(".clerk-queued");
    this.scroller = panel.querySelector(".clerk-scroll");
    this.feedback = new Feedback(this.log, panel.querySelector("template[data-feedback]"));
    for (const name of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      this.scroller.addEventListener(name, () => (this.#following = false), { passive: true });
    }
    new ResizeObserver(() => this.scroll()).observe(this.log);
    new ResizeObserver(() => this.scroll()).observe(this.scroller);
  }

  clear() {
    this.log.replaceChildren();
    this.#shown.clear();
    this.#draft = this.#anchor = null;
    this.feedback.clear();
  }

  /** Show earlier entries without a screen reader reading them all out. */
  restore(entries, busy) {
    this.log.setAttribute("aria-live", "off");
    this.dropDraft();
    entries.forEach((entry) => this.add(entry));
    if (!busy) this.feedback.finish();
    this.follow();
    setTimeout(() => this.log.removeAttribute("aria-live"), 100);
  }

  /** Keep what comes next in view, until the reader scrolls. */
  follow() {
    this.#following = true;
    this.#anchor = null;
    this.scroll();
  }

  scroll() {
    if (!this.#following) return;
    // A card taller than the panel is read from its top.
    const top = this.#anchor?.isConnected ? this.#anchor.offsetTop - 12 : Infinity;
    this.scroller.scrollTop = Math.min(top, this.scroller.scrollHeight);
  }

  add(frame) {
    if (frame.seq && this.#shown.has(frame.seq)) return;
    this.#shown.add(frame.seq);
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    if (scrollTop + clientHeight > scrollHeight - 40) this.#following = true;

    if (frame.type === "settled") return this.#settle(frame);
    if (frame.type === "rated") return this.feedback.mark(frame);
    const node = this.#draw(frame);
    if (!node) return;
    this.feedback.follow(frame);
    if (frame.turn) this.dropSlowNotice(frame.turn);
    if (frame.code === "slow") node.dataset.slow = frame.turn;
    if (frame.type === "reply") this.dropDraft();
    if (frame.type === "form") this.log.querySelector(`[data-sent="${CSS.escape(frame.tool)}"]`)?.parentNode.remove();
    this.log.append(node);
    if (frame.type === "tool_result" || frame.type === "form") this.#anchor = node;
    else if (frame.type !== "suggestions") this.#anchor = null;
    prepareForms(node);
    this.scroll();
    return node;
  }

  stream({ delta, html }) {
    this.dropSlowNotice();
    if (!this.#draft) {
      this.#draft = element("div", "clerk-bubble clerk-prose");
      // It is read out once, when it is whole.
      this.#draft.setAttribute("aria-hidden", "true");
      this.#anchor = null;
      this.log.append(this.#draft);
    }
    if (html) this.#draft.innerHTML = html;
    else ([...this.#draft.querySelectorAll("p, li, td, pre, h1, h2, h3")].at(-1) ?? this.#draft).append(delta);
    // Rendering drops a trailing space, which the next words need.
    if (html && /\s$/.test(delta)) this.stream({ delta: " " });
  }

  dropDraft() {
    this.#draft?.remove();
    this.#draft = null;
  }

  /** That a turn is slow is true only until it goes on. */
  dropSlowNotice(turn) {
    this.log.querySelector(turn ? `[data-slow="${CSS.escape(turn)}"]` : "[data-slow]")?.remove();
  }

  /** Messages that wait for the answer before them. */
  showQueued(texts) {
    this.queued.replaceChildren(...texts.map((text) => element("p", "clerk-bubble clerk-bubble--own", text)));
  }

  #draw(frame) {
    switch (frame.type) {
      case "said":
        return this.#labelled("own", element("span", "clerk-unseen", `${this.log.dataset.you} `), frame);
      case "staff":
        return this.#labelled("staff", element("b", "", this.log.dataset.staff), frame);
      case "reply":
        return Object.assign(element("div", "clerk-bubble clerk-prose"), { innerHTML: frame.html });
      case "approval":
        if (this.#approval(frame.id)) return null;
      // falls through
      case "tool_result":
      case "form":
      case "suggestions":
        return Object.assign(element("div", "clerk-entry"), { innerHTML: frame.html });
      case "notice":
      case "error":
        return frame.code === "arguments" ? null : this.#notice(frame);
    }
  }

  #labelled(kind, label, frame) {
    const bubble = element("p", `clerk-bubble clerk-bubble--${kind}`, frame.text);
    bubble.prepend(label);
    return withPhotos(bubble, frame, this.log.dataset.photo);
  }

  #notice({ type, code, message }) {
    const notice = element("div", `clerk-notice clerk-notice--${type}`);
    notice.append(element("p", "", message));
    const template = code && this.panel.querySelector(`template[data-offer~="${CSS.escape(code)}"]`);
    if (template) notice.append(template.content.cloneNode(true));
    return notice;
  }

  #approval(id) {
    return this.log.querySelector(`[data-approval="${CSS.escape(id)}"]`);
  }

  #settle({ id, state, label }) {
    const card = this.#approval(id);
    if (!card) return;
    card.dataset.state = state;
    const badge = card.querySelector("[data-approval-state]");
    badge.textContent = label;
    badge.classList.toggle("clerk-badge--good", state === "done");
    badge.classList.toggle("clerk-badge--bad", state === "failed" || state === "unknown");
    card.querySelector(".clerk-approval__verdicts")?.remove();
  }
}
