// Dropping pictures in and putting them in order. It only fills in the pictures' own form rows.

const group = document.getElementById("pictures-group");
const draw = (id) => document.importNode(document.getElementById(id).content, true).firstElementChild;
const part = (row, name) => row.querySelector(`[name$="-${name}"]`);
const rows = () => [...group.querySelectorAll(".form-row")].filter((row) => /-\d+-/.test(part(row, "position")?.name));
const rowOf = new WeakMap();
let list, dragged;

function tile(row) {
  const [file] = part(row, "file").files;
  const source = file ? URL.createObjectURL(file) : row.querySelector("img")?.src || part(row, "link").value;
  const kept = row.querySelector(".bo-kept > label:last-child")?.textContent;
  if (!source && !kept) return [];
  const item = draw("picture-tile");
  if (source) item.querySelector("img").src = source;
  item.querySelector("span").textContent = part(row, "alt").value || file?.name || kept;
  if (file) row.querySelector(".field-preview").replaceChildren(item.querySelector("img").cloneNode());
  rowOf.set(item, row);
  return [item];
}

function show() {
  const position = (row) => Number(part(row, "position").value);
  list.replaceChildren(...rows().sort((a, b) => position(a) - position(b)).flatMap(tile));
}

function move(item, to) {
  if (!item || !to || item === to) return;
  to[item.compareDocumentPosition(to) & Node.DOCUMENT_POSITION_FOLLOWING ? "after" : "before"](item);
  [...list.children].forEach((each, at) => (part(rowOf.get(each), "position").value = at));
}

function add(files) {
  for (const file of files) {
    const end = Math.max(-1, ...rows().map((row) => Number(part(row, "position").value))) + 1;
    [...group.querySelectorAll(".add-row")].at(-1).click();
    const [row, one] = [rows().at(-1), new DataTransfer()];
    one.items.add(file);
    part(row, "position").value = end;
    part(row, "file").files = one.files;
    part(row, "file").dispatchEvent(new Event("change", { bubbles: true }));
  }
}

function start() {
  const board = draw("picture-board");
  const chooser = board.querySelector("input");
  list = board.querySelector("ol");
  chooser.addEventListener("change", () => {
    add([...chooser.files]);
    chooser.value = "";
  });
  board.addEventListener("dragstart", ({ target }) => (dragged = target.closest("li")));
  board.addEventListener("dragend", () => (dragged = null));
  board.addEventListener("dragover", (event) => event.preventDefault());
  board.addEventListener("drop", (event) => {
    event.preventDefault();
    if (dragged) move(dragged, event.target.closest("li"));
    else add([...event.dataTransfer.files]);
  });
  list.addEventListener("click", ({ target }) => {
    if (!target.dataset.step) return;
    const item = target.closest("li");
    move(item, target.dataset.step > 0 ? item.nextElementSibling : item.previousElementSibling);
    target.focus();
  });
  group.addEventListener("change", show);
  document.addEventListener("formset:removed", show);
  group.before(board);
  show();
}

if (group?.querySelector("[name=pictures-__prefix__-file]")) addEventListener("load", start);
