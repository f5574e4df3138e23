// An editor over the description's own field, which it writes only once someone has typed.

import { forEditor, forShop, takePictures } from "./text-pictures.js";

const KEPT = "a, b, strong, i, em, p, div, br, h2, h3, h4, ul, ol, li, blockquote";
const field = document.querySelector("textarea[name=description], textarea[data-pictures]");

function start() {
  // After Back, the browser has put into the field what was last typed.
  const html = field.value === field.defaultValue ? field.dataset.html : field.value;
  if (html === undefined) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  // The editor would flatten a table, so such a description is edited as HTML.
  const { pictures } = field.dataset;
  if (page.body.querySelector(pictures ? `:not(${KEPT}, img), a img` : `:not(${KEPT})`)) return;
  if (html === field.value && !page.body.children.length && html.includes("\n")) return;

  const blocks = Trix.config.blockAttributes;
  blocks.default.tagName = "p";
  blocks.heading1.tagName = "h2";
  for (const tagName of ["h3", "h4"]) blocks[tagName] = { ...blocks.heading1, tagName };

  const box = document.importNode(document.getElementById("description-editor").content, true).firstElementChild;
  const editor = box.querySelector("trix-editor");
  editor.ariaLabel = field.labels[0].textContent.trim();
  if (pictures) takePictures(box, field);
  else editor.addEventListener("trix-file-accept", (event) => event.preventDefault());
  editor.addEventListener("trix-initialize", () => {
    editor.editor.loadHTML(forEditor(html));
    const [untouched, original] = [editor.value, field.value];
    editor.addEventListener("trix-change", () => {
      field.value = editor.value === untouched ? original : forShop(editor.value);
    });
  });
  box.querySelector("[data-source]").addEventListener("click", () => {
    box.remove();
    field.hidden = false;
    field.focus();
  });
  field.hidden = true;
  field.after(box);
}

// Later than backoffice/forms.js, which may reset the form.
if (field) addEventListener("pageshow", () => setTimeout(start, 1), { once: true });
