// What a field holds, whatever its kind.

const isBox = (field) => field.type === "radio" || field.type === "checkbox";

export const fieldsIn = (node) => [...node.querySelectorAll(":is(input:not([type=hidden]), select, textarea)[id]")];

export const isTyped = (field) => Boolean(field?.matches("input, textarea")) && !isBox(field);

export const read = (field) => (isBox(field) ? field.checked : field.value);

/** What the server put in it. */
export function served(field) {
  if (field.options) return (field.querySelector("[selected]") ?? field.options[0])?.value;
  return isBox(field) ? field.defaultChecked : field.defaultValue;
}

export const isEdited = (field) => read(field) !== served(field);

export function write(field, value) {
  // Even the same value would move the caret.
  if (field && read(field) !== value) field[isBox(field) ? "checked" : "value"] = value;
}
