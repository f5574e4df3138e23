// What every form gets: it is sent once, keeps what was entered, and shows its first fault.

import { pack, unpack } from "./carry.js";
import { fieldsIn, isEdited, isTyped } from "./fields.js";
import { catchUp, isUnsaved, liveForm, press, send, stop, updateIn } from "./live.js";

const PAUSE_MS = 350;
// Half an email address or postcode is not a mistake yet.
const UNFINISHED_PAUSE_MS = 1500;
const LINK_WAIT_MS = 3000;
// After this long with no answer, pressing the same button again is meant.
const RESEND_MS = 10_000;

let sent = {};

// A field inside `data-refreshes` sends its form in the background when it is changed.
for (const kind of ["input", "change"]) {
  document.addEventListener(kind, ({ target }) => {
    if (!target.closest("[data-refreshes]")) return;
    const isWhole = target.validity.valid && !(target.value.length < target.dataset.length);
    const pause = kind === "change" || isWhole ? PAUSE_MS : UNFINISHED_PAUSE_MS;
    updateIn(isTyped(target) ? pause : 0);
  });
}

// A fault was about the value that has just been changed.
document.addEventListener("input", ({ target }) => {
  const field = target.closest(".page .field");
  field?.querySelector(".field__error")?.remove();
  for (const marked of field?.querySelectorAll("[aria-invalid]") ?? []) marked.ariaInvalid = null;
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  if (!form.closest(".page") || event.defaultPrevented) return;
  if (submitter?.matches("[data-in-place]") && form === liveForm()) {
    event.preventDefault();
    return press(submitter);
  }
  if (form === liveForm()) stop();
  if (form.method !== "post") return;
  // A browser remembers what is sent from a text box, and offers it to whoever types there next.
  for (const shown of form.querySelectorAll(".secret [type=text] + [data-reveal]")) shown.click();
  // The browser would drop the first answer, which may be the only one to sign in or show a token.
  const contents = String(new URLSearchParams(new FormData(form, submitter)));
  if (form === sent.form && contents === sent.contents && timeStamp < sent.until) return event.preventDefault();
  sent = { form, contents, until: timeStamp + RESEND_MS };
  if (submitter) submitter.ariaBusy = "true";
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-reveal]")) return;
  const field = target.previousElementSibling;
  field.type = field.type === "password" ? "text" : "password";
  [target.textContent, target.dataset.reveal] = [target.dataset.reveal, target.textContent];
});

// Enter in a box that has its own button presses that one, and not the form's first.
document.addEventListener("keydown", (event) => {
  const button = event.target.closest(".joined")?.querySelector("[data-in-place]");
  if (event.key !== "Enter" || event.isComposing || !button) return;
  event.preventDefault();
  button.click();
});

document.addEventListener("click", async (event) => {
  const step = event.target.closest("[data-step]");
  if (step) {
    const input = step.parentElement.querySelector("input");
    input.stepUp(Number(step.dataset.step));
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
  // The next page must show what was entered on this one.
  const link = event.target.closest(".page a[href]:not([target])");
  if (!link || event.defaultPrevented || !isUnsaved() || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await Promise.race([catchUp(), new Promise((resolve) => setTimeout(resolve, LINK_WAIT_MS))]);
  location.assign(link.href);
});

addEventListener("online", catchUp);

addEventListener("pagehide", () => {
  pack(sent.form);
  if (isUnsaved()) send().catch(() => {});
});

addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  // Back shows the page as it was left: the cart may have moved on since.
  if (document.querySelector("[data-follows-clerk]")) return location.reload();
  unpack();
  sent = {};
  for (const busy of document.querySelectorAll(".page [aria-busy]")) busy.ariaBusy = null;
  // Sending a form again is now meant, so it gets a new key.
  for (const key of document.querySelectorAll("[name=once]")) key.value = Math.random();
});

// The shop keeps what such a form holds, so Back and reload can ask for the page without resending.
if (liveForm()?.method === "post") history.replaceState(history.state, "", location.href);

unpack();

// Typing can begin before this script has come.
if ([...document.querySelectorAll("[data-refreshes]")].flatMap(fieldsIn).some(isEdited)) updateIn(PAUSE_MS);

// `autofocus` alone gives way to a link's #fragment, and leaves the field to be tapped.
const fault = document.querySelector(".page [autofocus][role=alert]");
if (fault) {
  (fault.parentElement.querySelector(":scope > [aria-invalid=true], :scope > .secret [aria-invalid=true]") ?? fault).focus({ preventScroll: true });
  fault.scrollIntoView({ block: "center" });
}
