// On a phone the panel fills the screen above the keyboard, and the page behind is out of reach.

export const phone = matchMedia("(max-width: 560px), (max-height: 480px)");

/** Keeps the panel fitted, and returns the function to call when it opens or closes. */
export function fitToScreen(root, panel) {
  let madeInert = [];

  function fit() {
    const covers = phone.matches && !panel.hidden;
    root.style.setProperty("--clerk-screen", `${visualViewport.height}px`);
    root.style.setProperty("--clerk-screen-top", `${visualViewport.offsetTop}px`);
    panel.setAttribute("aria-modal", covers);
    document.documentElement.classList.toggle("clerk-covered", covers);
    madeInert.forEach((node) => (node.inert = false));
    madeInert = covers ? [...document.body.children].filter((node) => !node.inert && !node.contains(root)) : [];
    madeInert.forEach((node) => (node.inert = true));
  }

  phone.addEventListener("change", fit);
  visualViewport.addEventListener("resize", fit);
  visualViewport.addEventListener("scroll", fit);
  return fit;
}

/** A panel that fills the screen looks like a page, so it has a step in the history, and Back closes it. */
export class Visit {
  #entered = this.isInChat;

  /** `moved` is told whether Back or Forward has led into the chat. */
  constructor(moved) {
    addEventListener("popstate", () => {
      if (this.#entered === this.isInChat) return;
      this.#entered = this.isInChat;
      moved(this.#entered);
    });
  }

  get isInChat() {
    return Boolean(history.state?.clerkOpen);
  }

  enter() {
    if (!phone.matches || this.#entered) return;
    this.#entered = true;
    history.pushState({ ...history.state, clerkOpen: true }, "");
  }

  leave() {
    if (!this.#entered) return;
    this.#entered = false;
    history.back();
  }
}
