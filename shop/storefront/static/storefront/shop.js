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

// A field inside `data-refreshes` sends its form in the background when it is changed.
let pause;
for (const kind of ["input", "change"]) {
  document.addEventListener(kind, ({ target }) => {
    // A field in a live part is about to be replaced, so it waits until the typing is over.
    const awaited = target.closest("[data-live]") ? "change" : "input";
    if (kind !== awaited || !target.closest("[data-refreshes]")) return;
    clearTimeout(pause);
    pause = setTimeout(send, target.matches("select, [type=radio], [type=checkbox]") ? 0 : PAUSE_MS, target.form);
  });
}

async function send(form) {
  if (!form.isConnected || !form.checkValidity()) return;
  const fields = new URLSearchParams(new FormData(form));
  try {
    if (form.method === "post") return await refresh(form.action, { method: "POST", body: fields });
    history.replaceState(null, "", `?${new URLSearchParams([...fields].filter(([, value]) => value))}`);
    await refresh(location.href);
  } catch {
    form.submit();
  }
}

// A fault was about the value that has just been changed.
document.addEventListener("input", ({ target }) => {
  const field = target.closest(".page .field");
  field?.querySelector(".field__error")?.remove();
  for (const marked of field?.querySelectorAll("[aria-invalid]") ?? []) marked.ariaInvalid = null;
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
