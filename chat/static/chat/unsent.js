// A message that did not go through. It is kept across pages, and shown again only to its writer.

import { remembered } from "./connection.js";

export class Unsent {
  #stored;
  #kept;

  constructor(staff) {
    this.#stored = remembered("sessionStorage", staff ? "clerk.staff.kept" : "clerk.kept");
    this.#kept = JSON.parse(this.#stored.get());
  }

  get text() {
    return this.#kept?.text ?? "";
  }

  /** `writer` is the `ready` frame that it was written under. */
  keep(text, writer, awaitsSignIn) {
    if (writer) this.#save({ text, person: writer.person, conversation: writer.conversation, awaitsSignIn });
  }

  edit(text) {
    this.#save(text ? { ...this.#kept, text } : null);
  }

  /** Whether it is this person's. If not, it goes, unless its writer may be about to sign in. */
  claim(ready) {
    const isTheirs = Boolean(this.#kept) && isSamePerson(this.#kept, ready);
    if (isTheirs) this.keep(this.text, ready, false);
    else if (ready.signed_in || !this.#kept?.awaitsSignIn) this.#save(null);
    return isTheirs;
  }

  #save(kept) {
    this.#kept = kept;
    this.#stored.set(kept && JSON.stringify(kept));
  }
}

/** A guest who signs in is another `person`, and has the same conversation. */
export const isSamePerson = (one, other) => one.person === other.person || one.conversation === other.conversation;
