// Finding products and customers while staff type, through the staff API.
addEventListener("DOMContentLoaded", () => {
  const SHOWN = 12;
  const facts = (...some) => some.filter(Boolean).join(" · ");

  function choice(name, details) {
    const button = document.createElement("button");
    button.append(
      Object.assign(document.createElement("strong"), { textContent: name }),
      Object.assign(document.createElement("span"), { textContent: details, className: "bo-quiet" }),
    );
    return button;
  }

  // `draw` makes the button for a row. Enter, which a scanner sends too, takes the only match.
  function search(box, draw) {
    const [field, found] = [box.querySelector("[type=search]"), box.querySelector(".bo-found")];
    let latest, timer;

    async function look() {
      clearTimeout(timer);
      const asked = (latest = new URLSearchParams({ q: field.value.trim(), limit: SHOWN }));
      if (!asked.get("q")) return found.replaceChildren();
      const answer = await fetch(`${box.dataset.source}?${asked}`).catch(() => null);
      const { results: rows, next } = answer?.ok ? await answer.json() : {};
      if (asked !== latest) return;
      found.replaceChildren(...(rows?.length ? rows.map(draw) : [box.dataset[rows ? "none" : "failed"]]));
      if (next) found.append(box.dataset.more);
      return rows;
    }

    field.addEventListener("input", (event) => {
      event.stopPropagation();
      clearTimeout(timer);
      // One or two letters match much of a large shop, so staff get longer to type more.
      timer = setTimeout(look, field.value.length < 3 ? 600 : 150);
    });
    field.addEventListener("keydown", async (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      if ((await look())?.length === 1) found.firstChild.click();
    });
    found.addEventListener("click", ({ target }) => {
      if (target.closest("button")?.type !== "button") return;
      field.value = "";
      field.focus();
      look();
    });
    look(); // for what was typed while the page loaded
  }

  for (const box of document.querySelectorAll("[data-picker]")) {
    const changed = () => box.dispatchEvent(new Event("input", { bubbles: true }));

    function add(variant) {
      const name = `${box.dataset.picker}-${variant.id}`;
      if (!box.querySelector(`[name="${name}"]`)) {
        const row = box.querySelector("template").content.cloneNode(true);
        row.querySelector("strong").textContent = variant.name;
        row.querySelector("div").textContent = facts(variant.sku, variant.price_text);
        row.querySelector("input").name = name;
        box.querySelector("tbody").append(row);
      }
      box.querySelector(`[name="${name}"]`).stepUp();
      changed();
    }

    search(box, (variant) => {
      const { stock, soldOut } = box.dataset;
      const left = variant.stock !== null && variant.stock <= 0 ? soldOut : variant.stock && stock.replace("%s", variant.stock);
      const button = choice(variant.name, facts(variant.sku, variant.price_text, left));
      return Object.assign(button, { type: "button", onclick: () => add(variant) });
    });
    box.addEventListener("click", ({ target }) => {
      if (!target.matches("[data-remove]")) return;
      target.closest("tr").remove();
      changed();
    });
  }

  for (const box of document.querySelectorAll("[data-customers]")) {
    search(box, ({ id, name, email, last_order }) => {
      const button = choice(name || email, facts(name && email, !id && box.dataset.guest));
      const value = id ? `account-${id}` : `guest-${last_order}`;
      return Object.assign(button, { name: "for", value, formNoValidate: true });
    });
  }

  // A total that no longer fits the form is never left to be read out.
  document.querySelector("[data-phone-order]")?.addEventListener("input", ({ target, currentTarget: form }) => {
    if (target.name === "shipping_method") form.requestSubmit();
    else form.querySelector("[data-priced]")?.classList.add("bo-outdated");
  });
});
