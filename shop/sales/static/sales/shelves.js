// Marks the cells that were typed into, and asks before leaving them unsaved.

const grid = document.querySelector(".bo-shelves form[method=post]");
let unsaved = Boolean(grid.querySelector(".errornote"));

grid.addEventListener("input", ({ target }) => {
  unsaved = true;
  target.classList.toggle("bo-edited", target.value !== target.defaultValue);
});
grid.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
