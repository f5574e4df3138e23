// A drawer is a popover, so it opens with no script. This makes it modal while it is open.

let stilled = [];

function beside(node) {
  if (node === document.body) return [];
  return [...node.parentElement.children].filter((each) => each !== node).concat(beside(node.parentElement));
}

function open(drawer) {
  drawer.showPopover();
  Object.assign(drawer, { role: "dialog", ariaModal: "true", ariaLabel: drawer.dataset.name });
  // A phone raises its keyboard only for a focus that comes within the tap.
  drawer.querySelector("input, button").focus();
  stilled = beside(drawer).filter((each) => !each.inert && each.id !== "unreachable");
  for (const each of stilled) each.inert = true;
}

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[popovertarget]:not([popovertargetaction])");
  if (!opener?.popoverTargetElement?.matches(".drawer")) return;
  event.preventDefault();
  // Closing returns the focus to where it was, and Safari gives a tapped button none.
  opener.focus();
  open(opener.popoverTargetElement);
});

for (const drawer of document.querySelectorAll(".drawer")) {
  drawer.addEventListener("beforetoggle", ({ newState }) => {
    if (newState === "open") return;
    for (const each of stilled.splice(0)) each.inert = false;
    drawer.role = drawer.ariaModal = drawer.ariaLabel = null;
  });
}

const shut = () => document.querySelector(".drawer:popover-open")?.hidePopover();
matchMedia("(max-width: 56rem)").addEventListener("change", shut);
addEventListener("pagehide", shut);

// What a large screen's menu has dropped down closes when it is left.
const dropped = () => document.querySelector("#menu:not(:popover-open) details[open]");
for (const kind of ["click", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    if (dropped()?.contains(target) === false) dropped().open = false;
  });
}
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !dropped()) return;
  dropped().querySelector("summary").focus();
  dropped().open = false;
});
