// Shows the chat's button at once, and fetches the chat itself after the page's own pictures.

/** One picture that never comes must not keep staff's reply away. */
const LONGEST_WAIT_MS = 4000;

const root = document.getElementById("clerk");
let loading = null;
let pressed = null;

function enable(link) {
  link.disabled = false;
  return new Promise((settled) => (link.onload = link.onerror = settled));
}

async function fetchChat() {
  const styles = [...document.querySelectorAll("link[data-clerk-later]")].map(enable);
  const [{ Widget }] = await Promise.all([import("./widget.js"), ...styles]);
  document.removeEventListener("click", keepPress);
  new Widget(root);
  pressed?.click();
}

const load = () => (loading ??= fetchChat());

function keepPress(event) {
  const button = event.target.closest?.("[data-clerk-open], [data-clerk-say]");
  if (!button) return;
  event.preventDefault();
  pressed = button;
  load();
}

if (root) {
  document.querySelector("[data-clerk-dock]")?.append(root.querySelector(".clerk-launcher"));
  root.hidden = false;
  document.addEventListener("click", keepPress);
  addEventListener("load", load);
  setTimeout(load, document.readyState === "complete" ? 0 : LONGEST_WAIT_MS);
}
