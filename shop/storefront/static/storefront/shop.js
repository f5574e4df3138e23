// Conveniences for every page. Each page works without them.

import "./drawers.js";
import "./forms.js";
import { showCount, updateIn } from "./live.js";

// The clerk may have changed the cart, an order or the deposit behind this page.
document.addEventListener("clerk:result", async ({ detail }) => {
  if (!detail.ok || detail.effect === "read") return;
  if (document.querySelector("[data-follows-clerk]")) return updateIn(0);
  if (detail.data?.lines && Number.isInteger(detail.data.count)) return showCount(detail.data.count);
  const cart = await fetch(document.querySelector("[data-cart-count]").dataset.cartCount);
  if (cart.ok) showCount((await cart.json()).count);
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-print]")) print();
  // A dialog's content fills it, so only a click on its backdrop has the dialog as its target.
  if (target.closest("[data-close]") || target.matches(".added")) target.closest("dialog").close();
});

// On a phone the account's menu scrolls sideways.
for (const current of document.querySelectorAll(".account__menu [aria-current]")) {
  const strip = current.closest("ul");
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}
