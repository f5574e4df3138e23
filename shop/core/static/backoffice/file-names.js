// The theme writes a chosen file's name into the first text box near any file input. Near one that it
// did not draw, that is a real field, such as a product's name. This takes the place of its function.

window.fileInputUpdatePath = () =>
  document.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    const shown = target.parentNode.parentNode.parentNode.querySelector(":scope > label > input[type=text]:disabled");
    shown?.setAttribute("value", target.files[0]?.name ?? "");
  });
