// What a form needs after Back, and after a refusal.

const key = document.querySelector("input[data-key]");
const form = key?.form;

// Back fetches the page anew, and the browser then puts back what was typed.
function followHistory() {
  const [arrival] = performance.getEntriesByType("navigation");
  const before = (arrival?.type === "back_forward" && history.state) || {};
  const seen = form.elements.seen?.value;
  if (!seen) {
    key.value = before.key ?? key.value;
  } else if (sessionStorage.getItem(`sent ${before.key}`) && before.seen !== seen) {
    // That was saved, and saving it again would undo whatever has happened since.
    addEventListener("pageshow", () => setTimeout(() => form.reset()), { once: true });
  }
  history.replaceState({ ...history.state, key: key.value, seen }, "");
  form.addEventListener("submit", () => sessionStorage.setItem(`sent ${key.value}`, "yes"));
}

function showFault() {
  const fault = form.querySelector("div.errornote, [aria-invalid=true]");
  fault?.focus({ preventScroll: true });
  fault?.scrollIntoView({ block: "center" });
}

if (form) {
  followHistory();
  addEventListener("load", showFault);
}
