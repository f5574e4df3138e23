// A button that copies a field. Without HTTPS there is no clipboard, and the text is only selected.
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copies) return;
  const field = document.getElementById(target.dataset.copies);
  field.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  target.textContent = target.dataset.done;
});
