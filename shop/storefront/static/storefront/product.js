// Shows the price, the stock and the picture of the variant that is chosen.

import { addInPlace } from "./adding.js";
import { showPicture } from "./gallery.js";

const form = document.querySelector("#buy");
const offers = JSON.parse(document.querySelector("#offers").textContent);
const groups = [...form.querySelectorAll("fieldset")];
const part = (name) => document.querySelector(`[data-offer="${name}"]`);

const offerFor = (values) => offers.find(({ options }) => options.every((v, n) => v === values[n]));

function update() {
  const chosen = groups.map((group) => group.querySelector(":checked")?.value);
  const offer = offerFor(chosen);
  part("stock").textContent = offer?.stock ?? form.dataset.unavailable;
  part("stock").dataset.level = offer?.level ?? "none";
  part("button").disabled = part("stock").dataset.level === "none";
  form.dataset.clerkPage = offer?.label ? `Chosen: variant ${offer.id} (${offer.label})` : "";
  if (offer) {
    part("price").textContent = offer.price;
    part("price").parentElement.classList.toggle("price--sale", Boolean(offer.was));
    part("was").textContent = offer.was;
    part("was").parentElement.hidden = !offer.was;
  }
  groups.forEach((group, n) => {
    for (const input of group.querySelectorAll("input")) {
      const level = offerFor(chosen.with(n, input.value))?.level ?? "none";
      input.parentElement.classList.toggle("pill--gone", level === "none");
    }
  });
  return offer;
}

function offerAlert(offer) {
  const alert = document.querySelector("#stock-alert");
  if (!alert) return;
  alert.open = offer?.level === "none";
  if (alert.open) alert.querySelector('[name="alert-variant"]').value = offer.id;
}

// Another size of the same colour leaves the shopper at the picture that they went to.
let followed = 0;
function follow(offer) {
  if (offer && offer.picture !== followed) showPicture((followed = offer.picture));
}

form.addEventListener("change", ({ target }) => {
  if (target.type !== "radio") return;
  const offer = update();
  offerAlert(offer);
  if (offer) history.replaceState(history.state, "", `${form.getAttribute("action")}?variant=${offer.id}`);
  // Of a combination that is not made, the choice just made can still be shown.
  const group = groups.indexOf(target.closest("fieldset"));
  follow(offer ?? offers.find(({ options }) => options[group] === target.value));
});

follow(update());
addInPlace(form);

// The link to related products gives way to them when it comes near. If that fails, it stays.
const related = document.querySelector("#related");
const nearing = new IntersectionObserver(
  async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    nearing.disconnect();
    const response = await fetch(related.querySelector("a").href).catch(() => null);
    if (!response?.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    related.replaceWith(...page.querySelectorAll(".related"));
  },
  { rootMargin: "400px" },
);
if (related) nearing.observe(related);
