// Carries what was entered, and not sent, over a reload or the sending of another form on the page.
// The very next page takes it out of storage, so it never waits there for someone else.

import { fieldsIn, isEdited, read, served, write } from "./fields.js";
import { liveForm } from "./live.js";

const KEY = "shop:entered";

const forms = () => [...document.querySelectorAll(".page form[method=post]")];
const ownFields = (form) => fieldsIn(form).filter((field) => !field.matches("[type=password], .secret input"));

/** Differs for another person, and once the shop has newer values for the form. */
function version(form) {
  const values = form === liveForm() ? [] : ownFields(form).map(served);
  return JSON.stringify([location.pathname, form.elements.shown_to?.value, values]);
}

export function pack(sentForm) {
  const entries = forms()
    .filter((form) => form !== sentForm)
    .flatMap((form) => ownFields(form).filter(isEdited))
    .map((field) => [field.id, read(field), version(field.form)]);
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(entries)));
}

export function unpack() {
  const entries = withStorage((storage) => JSON.parse(storage.getItem(KEY))) ?? [];
  withStorage((storage) => storage.removeItem(KEY));
  for (const [id, value, packed] of entries) {
    const field = document.getElementById(id);
    if (!field?.form || version(field.form) !== packed) continue;
    write(field, value);
    field.closest("details")?.toggleAttribute("open", true);
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    // A browser that blocks cookies blocks this too.
  }
}
