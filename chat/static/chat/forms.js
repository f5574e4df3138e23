// Forms in the conversation, drawn from a schema or written in a card.

import { request } from "./photos.js";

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
}

/** Names and values, in order. The server nests and types them by the tool's schema. */
export function fieldsOf(form, submitter) {
  return [...new FormData(form, submitter)].filter(([, value]) => typeof value === "string");
}

/** Uploads the chosen files, and leaves their handles in the form. Gives whether all arrived. */
export async function uploadFiles(form, conversation) {
  const problem = form.querySelector("[data-files]");
  const { files, mostBytes, tooLarge, failed } = problem.dataset;
  for (const input of form.querySelectorAll("input[type=file]")) {
    const handles = [];
    for (const file of input.files) {
      let answer = { message: tooLarge };
      if (file.size <= mostBytes) {
        const sending = request(`${files}${conversation}/?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
        answer = await sending.then((response) => response.json()).catch(() => ({}));
      }
      problem.textContent = answer.handle ? "" : (answer.message ?? failed);
      if (!answer.handle) return false;
      handles.push(Object.assign(document.createElement("input"), { type: "hidden", name: input.name, value: answer.handle }));
    }
    if (!handles.length) continue;
    input.parentNode.querySelectorAll("[type=hidden], [type=hidden] + small").forEach((earlier) => earlier.remove());
    input.parentNode.append(...handles);
  }
  return true;
}

export function addRow(button) {
  const rows = button.closest("[data-rows]");
  const template = rows.querySelector(":scope > template");
  const blank = `${rows.dataset.rows}.*`;
  const filled = `${rows.dataset.rows}.${rows.dataset.next++}`;
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll(`="${blank}`, `="${filled}`));
  template.previousElementSibling.querySelector("input, select, textarea")?.focus();
}
