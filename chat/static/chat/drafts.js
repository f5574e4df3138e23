// What has been typed into the conversation's forms, kept in this tab over a reload.

import { remembered } from "./connection.js";

const KEPT = "input:not([type=hidden], [type=password], [type=file]), select, textarea";
const isTicked = ({ type }) => type === "checkbox" || type === "radio";

export class Drafts {
  #stored = remembered("sessionStorage", "clerk.drafts");
  #kept = JSON.parse(this.#stored.get()) ?? {};

  constructor(log) {
    log.addEventListener("input", ({ target }) => {
      const entry = target.closest("[data-form]");
      if (!entry) return;
      this.#kept[entry.dataset.seq] = Object.fromEntries(fields(entry).map(([key, field]) => [key, isTicked(field) ? field.checked : field.value]));
      this.#save();
    });
  }

  /** Another conversation may be another person's. */
  belongTo(conversation) {
    if (this.#kept.conversation !== conversation) this.#kept = { conversation };
    this.#save();
  }

  restore(entry) {
    const draft = this.#kept[entry.dataset.seq] ?? {};
    // A change can replace the fields after it, as a country does its regions, so each is sought anew.
    for (const [key, value] of Object.entries(draft)) {
      const field = new Map(fields(entry)).get(key);
      const property = field && isTicked(field) ? "checked" : "value";
      if (!field || field[property] === value) continue;
      field[property] = value;
      field.dispatchEvent(new Event("change", { bubbles: true }));
    }
  }

  #save() {
    this.#stored.set(JSON.stringify(this.#kept));
  }
}

function fields(entry) {
  const forms = [...entry.querySelectorAll("form")];
  return [...entry.querySelectorAll(KEPT)].map((field) => [`${forms.indexOf(field.form)} ${field.name} ${isTicked(field) ? field.value : ""}`, field]);
}
