// Forms in the conversation, drawn from a schema or written in a card.

export function prepareForms(node) {
  for (const group of node.querySelectorAll("fieldset[data-when]")) {
    const [name, wanted] = group.dataset.when.split("=");
    const follow = () => {
      const value = new FormData(group.form).get(name);
      group.disabled = wanted === undefined ? !value : value !== wanted;
    };
    group.form.addEventListener("change", follow);
    follow();
  }
  for (const menu of node.querySelectorAll("select:has([data-clerk-shows])")) {
    const follow = () => {
      const wanted = menu.selectedOptions[0]?.dataset.clerkShows;
      for (const part of node.querySelectorAll("[data-clerk-shown]")) part.hidden = part.dataset.clerkShown !== wanted;
    };
    menu.addEventListener("change", follow);
    follow();
  }
  for (const input of node.querySelectorAll("[data-instant]")) {
    const instant = new Date(input.dataset.instant);
    if (Number.isNaN(instant.getTime())) continue;
    input.value = new Date(instant - instant.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
  }
}

/** Names and values, in order. The server nests and types them by the tool's schema. */
export function fieldsOf(form, submitter) {
  const isInstant = (name) => form.querySelector(`[name="${CSS.escape(name)}"][type="datetime-local"]`);
  return [...new FormData(form, submitter)].map(([name, value]) => [
    name,
    value && isInstant(name) ? new Date(value).toISOString() : String(value),
  ]);
}

export function addRow(button) {
  const rows = button.closest("[data-rows]");
  const template = rows.querySelector(":scope > template");
  const blank = `${rows.dataset.rows}.*`;
  const filled = `${rows.dataset.rows}.${rows.dataset.next++}`;
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(`="${blank}`, `="${filled}`));
  template.previousElementSibling.querySelector("input, select, textarea")?.focus();
}
