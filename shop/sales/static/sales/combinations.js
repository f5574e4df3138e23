// While options are typed: offers their values to the pictures, and hides the blank variant.

const field = document.querySelector("[name=combine]");

function follow() {
  const values = field.value.split(/[;\n]/).flatMap((line) => {
    const [name, listed = ""] = line.split(/:(.*)/);
    const each = listed.match(/\s*["“][^"”]*["”]|(?:\d,\d(?![\d,])|[^,|])+/g) ?? [];
    const bare = each.map((value) => value.trim().replace(/^["“](.*)["”]$/, "$1"));
    return bare.filter(Boolean).map((value) => `${name.trim()}: ${value}`);
  });
  for (const select of document.querySelectorAll("select[name$=-shows]")) {
    select.querySelectorAll("[data-typed]:not(:checked)").forEach((option) => option.remove());
    for (const value of values) {
      if ([...select.options].some((option) => option.value === value)) continue;
      select.add(new Option(value, value));
      select.lastElementChild.dataset.typed = "";
    }
  }
  const form = field.form.elements;
  const isBlank = form["variants-TOTAL_FORMS"].value === "1" && !form["variants-0-regular_price"].value;
  const variants = document.getElementById("variants-group");
  variants.hidden = isBlank && values.length > 0 && !variants.querySelector(".errorlist");
}

if (field) {
  field.addEventListener("input", follow);
  addEventListener("load", follow);
}
