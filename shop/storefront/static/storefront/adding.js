// Adds to the cart without leaving the product's page.

import { background, showCount } from "./live.js";

export function addInPlace(form) {
  const added = document.querySelector("#added");
  const button = form.querySelector('[data-offer="button"]');

  function refuse(words) {
    const fault = Object.assign(document.createElement("p"), { className: "notice notice--error", role: "alert", textContent: words });
    button.before(fault);
    fault.scrollIntoView({ block: "nearest" });
  }

  /** The page that came back, or null. */
  async function send() {
    try {
      const body = new URLSearchParams(new FormData(form));
      const response = await fetch(form.getAttribute("action"), { ...background(), method: "POST", body, keepalive: true });
      return response.status >= 500 ? null : new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      return null;
    }
  }

  form.addEventListener("submit", async (event) => {
    // Another button is an app's own, and means something else.
    if (event.submitter !== button) return;
    event.preventDefault();
    if (button.ariaBusy) return;
    for (const fault of form.querySelectorAll("[role=alert]")) fault.remove();
    button.ariaBusy = "true";
    const answer = await send();
    button.ariaBusy = null;
    // The form keeps its key, so trying again adds nothing twice.
    if (!answer) return refuse(form.dataset.unreachable);
    const news = answer.querySelector("[data-added]");
    const refusal = answer.querySelector("[data-refused]");
    if (refusal) return refuse(refusal.textContent.trim());
    // Any other answer is a page of its own, such as the one to sign in on.
    if (!news) return form.submit();
    form.elements.once.value = Math.random();
    showCount(Number(news.dataset.added));
    added.replaceChildren(news);
    added.showModal();
  });

  addEventListener("pagehide", () => added.close());
}
