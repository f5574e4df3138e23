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
