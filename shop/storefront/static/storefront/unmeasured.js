// Runs before the owner's analytics, which report the links that are clicked.
// One in the chat may be a customer's own link to pay, so no script hears of it.

for (const type of ["click", "auxclick", "mousedown", "pointerdown", "contextmenu"]) {
  addEventListener(
    type,
    (event) => {
      const link = event.target.closest?.("#clerk a[href]");
      if (link && (link.origin !== location.origin || !/^\/(products|accounts)\//.test(link.pathname))) event.stopImmediatePropagation();
    },
    { capture: true },
  );
}
