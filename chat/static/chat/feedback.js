// The row under an answer: thumbs, and on the latest one, a way to ask again.

export class Feedback {
  /** The turn that is being shown. */
  #turn = null;
  /** The latest turn that began with a message. A button's can come in the middle of it. */
  #asked = null;
  lastSaid = "";

  constructor(log, template) {
    Object.assign(this, { log, template });
  }

  clear() {
    this.#turn = this.#asked = null;
    this.lastSaid = "";
  }

  /** Called with each entry, before it is added. */
  follow(frame) {
    if (frame.code === "staff") return this.finish();
    if (frame.code === "slow") return;
    if (frame.turn && frame.turn !== this.#turn?.id) {
      this.finish();
      this.log.querySelector("[data-clerk-retry]")?.remove();
      this.#turn = frame.turn === this.#asked?.id ? this.#asked : { id: frame.turn };
    }
    const turn = this.#turn;
    if (!turn) return;
    if (frame.type === "said") {
      this.lastSaid = frame.text;
      turn.asked = true;
      this.#asked = turn;
    } else if (frame.turn || frame.type === "error") turn.answered = true;
    turn.failed ||= frame.type === "error" || frame.code === "stopped";
    turn.replied ||= frame.type === "reply";
    turn.wrote ||= frame.type === "tool_result" && frame.effect !== "read";
    turn.waits ||= frame.type === "approval" || frame.type === "form";
  }

  finish() {
    const turn = this.#turn;
    this.#turn = null;
    if (!turn || turn.waits || !(turn.replied || (turn.asked && turn.answered))) return;
    const row = this.#row(turn.id) ?? this.template.content.firstElementChild.cloneNode(true);
    row.dataset.turn = turn.id;
    // The same words again would repeat a change or, with no model, find the same match.
    if (!turn.asked || !this.lastSaid || turn.wrote || !(turn.replied || turn.failed)) row.querySelector("[data-clerk-retry]")?.remove();
    this.log.append(row);
  }

  mark({ of, helpful }) {
    if (of === this.#turn?.id) this.finish();
    for (const thumb of this.#row(of)?.querySelectorAll("[data-clerk-rate]") ?? []) {
      thumb.ariaPressed = thumb.dataset.clerkRate === String(helpful);
    }
  }

  /** The frame for a press. A second press takes the thumb back. */
  press(thumb) {
    const helpful = thumb.ariaPressed === "true" ? null : thumb.dataset.clerkRate === "true";
    return { type: "rate", turn: thumb.closest("[data-turn]").dataset.turn, helpful };
  }

  #row(turn) {
    return this.log.querySelector(`[data-turn="${CSS.escape(turn)}"]`);
  }
}
