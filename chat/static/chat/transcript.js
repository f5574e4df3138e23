// The conversation on screen. Only `html` fields, which the server made safe, become markup.

import { Approvals } from "./approvals.js";
import { Drafts } from "./drafts.js";
import { Feedback } from "./feedback.js";
import { Folding } from "./folding.js";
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
  /** The turn whose change is kept in view, whatever it goes on to say. */
  #outcome = null;
  /** The news so far, which has outdated the cards that waited for it. */
  #news = new Set();

  constructor(panel) {
    this.panel = panel;
    this.log = panel.querySelector(".clerk-log");
    this.queued = panel.querySelector(".clerk-queued");
    this.scroller = panel.querySelector(".clerk-scroll");
    this.feedback = new Feedback(this.log, panel.querySelector("template[data-feedback]"));
    this.approvals = new Approvals(this.log, panel.querySelector("template[data-batch]"));
    this.folding = new Folding(panel.querySelector("template[data-lookups]"));
    this.drafts = new Drafts(this.log);
    for (const name of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      this.scroller.addEventListener(name, () => (this.#following = false), { passive: true });
    }
    new ResizeObserver(() => this.scroll()).observe(this.log);
    new ResizeObserver(() => this.scroll()).observe(this.scroller);
  }

  clear() {
    this.log.replaceChildren();
    this.#shown.clear();
    this.#news.clear();
    this.#draft = this.#anchor = this.#outcome = null;
    this.feedback.clear();
    this.folding.clear();
  }

  /** Show earlier entries without a screen reader reading them all out. */
  restore(entries, busy) {
    this.log.setAttribute("aria-live", "off");
    this.dropDraft();
    entries.forEach((entry) => this.add(entry));
    if (!busy) this.feedback.finish();
    this.#following = true;
    this.scroll();
    setTimeout(() => this.log.removeAttribute("aria-live"), 100);
  }

  /** Keep what comes next in view, until the reader scrolls. */
  follow() {
    this.#following = true;
    this.#anchor = this.#outcome = null;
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

    if (frame.type === "settled") return this.approvals.settle(frame);
    if (frame.type === "rated") return this.feedback.mark(frame);
    const node = this.#draw(frame);
    if (!node) return;
    this.feedback.follow(frame);
    if (frame.turn) this.dropSlowNotice(frame.turn);
    if (frame.code === "slow") node.dataset.slow = frame.turn;
    if (frame.type === "reply") this.dropDraft();
    if (frame.type === "form") this.#keepForm(node, frame);
    this.log.append(node);
    prepareForms(node);
    if (frame.type === "form") this.drafts.restore(node);
    const shown = frame.type === "approval" ? this.approvals.gather(node, frame) : node;
    this.#hold(this.folding.add(shown, frame), frame);
    if (frame.news) this.#news.add(frame.news);
    for (const card of this.log.querySelectorAll("[data-clerk-until]")) {
      if (this.#news.has(card.dataset.clerkUntil)) card.closest(".clerk-entry").remove();
    }
    this.scroll();
    return node;
  }

  stream({ delta, html }) {
    this.dropSlowNotice();
    if (!this.#draft) {
      this.#draft = element("div", "clerk-bubble clerk-prose");
      // It is read out once, when it is whole.
      this.#draft.setAttribute("aria-hidden", "true");
      if (!this.#outcome) this.#anchor = null;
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
        if (this.approvals.find(frame.id)) return null;
      // falls through
      case "tool_result":
      case "form":
      case "suggestions":
        return Object.assign(element("div", "clerk-entry"), { innerHTML: frame.html });
      case "notice":
      case "error":
        if (frame.html) return Object.assign(element("div", "clerk-entry"), { innerHTML: frame.html });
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

  #keepForm(node, { tool, seq, again }) {
    if (again) [...this.log.querySelectorAll(`[data-form="${CSS.escape(tool)}"]`)].at(-1)?.remove();
    Object.assign(node.dataset, { form: tool, seq });
  }

  /** Choose what stays in view. With no anchor, that is the end. */
  #hold(node, { type, effect, turn, html }) {
    const isCard = type === "tool_result" || type === "form" || (type === "notice" && html);
    if (type === "approval" || type === "form" || type === "said" || (turn && turn !== this.#outcome)) this.#outcome = null;
    if (this.#outcome && this.#anchor?.isConnected) return;
    if (type === "tool_result" && effect === "confirm") this.#outcome = turn;
    if (isCard) this.#anchor = node;
    else if (type !== "suggestions") this.#anchor = null;
  }
}
