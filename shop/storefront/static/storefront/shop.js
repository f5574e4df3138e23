// Conveniences for every page. Each page works without them.

import { refresh, showCount } from "./live.js";

const PAUSE_MS = 350;

// The clerk may have changed the cart, an order or the deposit behind this page.
document.addEventListener("clerk:result", async ({ detail }) => {
  if (!detail.ok || detail.effect === "read") return;
  const followed = document.querySelector("[data-follows-clerk]");
  if (followed) return refresh(followed.dataset.followsClerk);
  if (detail.data?.lines && Number.isInteger(detail.data.count)) return showCount(detail.data.count);
  const cart = await fetch(document.querySelector("[data-cart-count]").dataset.cartCount);
  if (cart.ok) showCount((await cart.json()).count);
});

// A field with `data-refreshes`, or inside one, sends its form in the background when it changes.
let pause;
document.addEventListener("change", ({ target }) => {
  const { form } = target;
  if (!form || !target.closest("[data-refreshes]")) return;
  const send = () => {
    if (!form.isConnected || !form.checkValidity()) return;
    const fields = new URLSearchParams(new FormData(form));
    if (form.method === "post") return refresh(form.action, { method: "POST", body: fields });
    const query = new URLSearchParams([...fields].filter(([, value]) => value));
    history.replaceState(null, "", `?${query}`);
    return refresh(location.href);
  };
  clearTimeout(pause);
  pause = setTimeout(send, target.type === "number" ? PAUSE_MS : 0);
});

document.addEventListener("submit", ({ target, submitter }) => {
  clearTimeout(pause);
  if (submitter && target.closest(".page") && target.method === "post") submitter.ariaBusy = "true";
});

// Back shows a form that was sent. Sending it again is now meant, so it gets a new key.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const busy of document.querySelectorAll(".page [aria-busy]")) busy.ariaBusy = null;
  for (const key of document.querySelectorAll("[name=once]")) key.value = Math.random();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-print]")) print();
  const step = target.closest("[data-step]");
  if (step) {
    const input = step.parentElement.querySelector("input");
    input.stepUp(Number(step.dataset.step));
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
});

document.querySelector(".page [aria-invalid=true]")?.focus();

// On a phone the menus scroll sideways.
for (const current of document.querySelectorAll(".page nav ul [aria-current]")) {
  const strip = current.closest("ul");
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}
