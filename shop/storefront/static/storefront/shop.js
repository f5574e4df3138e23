// Conveniences for every page. Each page works without them.

const SUBMIT_PAUSE_MS = 400;

/** Replace the page's `data-live` regions with those of a fresh copy, keeping the focus. */
export function adopt(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement?.id;
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = fresh.querySelector(`[data-live="${region.dataset.live}"]`);
    if (!next) return false;
    region.replaceChildren(...next.childNodes);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return true;
}

// The clerk may have changed the cart, an order or the deposit behind this page.
document.addEventListener("clerk:result", async ({ detail }) => {
  if (!detail.ok || detail.effect === "read") return;
  const badge = document.querySelector("[data-cart-count]");
  const known = detail.data?.lines && Number.isInteger(detail.data.count);
  const { count } = known ? detail.data : await (await fetch(badge.dataset.cartCount)).json();
  badge.textContent = count;
  badge.hidden = !count;
  const followed = document.querySelector("[data-follows-clerk]");
  if (followed) adopt(await (await fetch(followed.dataset.followsClerk)).text());
});

document.addEventListener("submit", (event) => {
  if (event.target.closest(".page") && event.target.method === "post") {
    event.submitter?.setAttribute("aria-busy", "true");
  }
});

// Back shows a form that was sent. Sending it again is now meant, so it gets a new key.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  for (const busy of document.querySelectorAll(".page [aria-busy]")) busy.ariaBusy = null;
  for (const key of document.querySelectorAll("[name=once]")) key.value = Math.random();
});

let pause;
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submits]")) return;
  clearTimeout(pause);
  pause = setTimeout(() => target.form.requestSubmit(), SUBMIT_PAUSE_MS);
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

document.querySelector(".page [aria-invalid=true]:is(input, select, textarea)")?.focus();
for (const current of document.querySelectorAll(".page nav [aria-current]")) {
  const strip = current.closest("ul");
  if (strip) strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}
