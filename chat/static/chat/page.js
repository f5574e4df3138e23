// What the page tells the clerk about itself, as a message's `page` and `rows`.

const all = (name) => [...document.querySelectorAll(`[${name}]`)].map((node) => node.getAttribute(name));

export function aboutPage(root) {
  const told = [root.dataset.page, ...all("data-clerk-page")].filter(Boolean).join(". ");
  return {
    page: [...(told || `${location.pathname} (${document.title})`)].slice(0, 400).join(""),
    rows: Object.fromEntries(new URLSearchParams(all("data-clerk-row").join("&"))),
  };
}
