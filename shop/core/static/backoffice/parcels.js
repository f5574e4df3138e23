// Correcting tracking: the fields hold the details of the parcel that is chosen.
document.addEventListener("change", ({ target }) => {
  if (target.name !== "parcel") return;
  const fields = target.form.elements;
  const details = JSON.parse(fields.shown.dataset.parcels);
  const before = details[fields.shown.value] ?? {};
  for (const [name, value] of Object.entries(details[target.value])) {
    // What was typed before the parcel was chosen is meant for it.
    if (fields[name].value === before[name]) fields[name].value = value;
  }
  fields.shown.value = target.value;
});
