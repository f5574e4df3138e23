// Parts of a page that change without a reload: the elements with `data-live`.

let latest = 0;

/** Fetch a fresh copy of this page and take over its live parts. Throws if that cannot be done. */
export async function refresh(url, options) {
  const mine = ++latest;
  const parts = [...document.querySelectorAll("[data-live]")];
  for (const part of parts) part.ariaBusy = "true";
  try {
    const response = await fetch(url, options);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (mine !== latest) return;
    const next = parts.map((part) => fresh.querySelector(`[data-live="${part.dataset.live}"]`));
    if (next.includes(null)) {
      if (response.redirected) return location.assign(response.url);
      throw new Error(`${url} answered ${response.status}`);
    }
    const focused = document.activeElement?.id;
    parts.forEach((part, n) => part.replaceChildren(...next[n].childNodes));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    const count = fresh.querySelector("[data-cart-count]");
    if (count) showCount(Number(count.textContent));
  } finally {
    if (mine === latest) for (const part of parts) part.ariaBusy = null;
  }
}

export function showCount(count) {
  const badge = document.querySelector("[data-cart-count]");
  badge.textContent = count;
  badge.hidden = !count;
}
