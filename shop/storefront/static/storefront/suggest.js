// Suggestions under the search box, as an ARIA combobox. The focus never leaves the box.

const PAUSE_MS = 150;

for (const list of document.querySelectorAll("[data-suggestions]")) attach(list);

function attach(list) {
  const form = list.closest("form");
  const box = form.elements.q;
  const status = form.querySelector("[aria-live]");
  const options = () => [...list.querySelectorAll("[role=option]")];
  const chosen = () => list.querySelector("[aria-selected=true]");
  let timer;
  let asking;

  box.autocomplete = "off";
  box.setAttribute("role", "combobox");
  box.setAttribute("aria-autocomplete", "list");
  box.setAttribute("aria-controls", list.id);
  show("");

  function show(html) {
    list.innerHTML = html;
    options().forEach((option, n) => (option.id = `${list.id}-${n}`));
    list.hidden = !options().length;
    box.setAttribute("aria-expanded", !list.hidden);
    status.textContent = list.querySelector("[data-status]")?.content.textContent ?? "";
    choose(null);
    fit();
  }

  /** A phone's keyboard covers the foot of the screen. */
  function fit() {
    if (list.hidden) return;
    const room = visualViewport.offsetTop + visualViewport.height - list.getBoundingClientRect().top;
    list.style.setProperty("--room", `${room}px`);
  }

  function choose(option) {
    chosen()?.removeAttribute("aria-selected");
    if (!option) return box.removeAttribute("aria-activedescendant");
    option.setAttribute("aria-selected", "true");
    box.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  /** An answer that is still on its way will never be shown. */
  function cancel() {
    clearTimeout(timer);
    asking?.abort();
  }

  function close() {
    cancel();
    show("");
  }

  function askIn(ms) {
    if (!box.value.trim()) return close();
    cancel();
    choose(null);
    timer = setTimeout(async () => {
      const { signal } = (asking = new AbortController());
      const html = await fetch(`${list.dataset.suggestions}?${new URLSearchParams({ q: box.value })}`, { signal, redirect: "error" })
        .then((response) => (response.ok ? response.text() : ""))
        .catch(() => "");
      if (!signal.aborted) show(html);
    }, ms);
  }

  box.addEventListener("input", () => askIn(PAUSE_MS));
  box.addEventListener("click", () => list.hidden && askIn(0));
  box.addEventListener("blur", close);
  form.addEventListener("submit", close);
  visualViewport.addEventListener("resize", fit);
  // Otherwise the box would lose the focus, and the list would close under the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());

  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && list.hidden) askIn(0);
    else if (step) {
      cancel();
      const stops = [null, ...options()];
      choose(stops.at((stops.indexOf(chosen()) + step) % stops.length));
    } else if (event.key === "Enter" && chosen()) chosen().click();
    else if (event.key === "Escape" && !list.hidden) close();
    else return choose(null);
    event.preventDefault();
  });
}
