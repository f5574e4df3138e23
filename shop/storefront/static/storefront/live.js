// Parts of a page that change without a reload: the elements with `data-live`.
// One request is out at a time, and it carries the whole form as it then stands.

import { fieldsIn, isTyped, read, write } from "./fields.js";
import { patchChildren } from "./patch.js";

const PATIENCE_MS = 15_000;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;

let timer;
let request;
let isBehind = false;
let isLeaving = false;
let retryMs = FIRST_RETRY_MS;
/** The name of a button whose press the shop has yet to answer. */
let pressed;

export const liveForm = () => document.querySelector("[data-refreshes]")?.closest("form");

/** Whether something that was entered may not have reached the shop yet. */
export const isUnsaved = () => !isLeaving && Boolean(isBehind || request) && liveForm()?.method === "post";

export function updateIn(ms) {
  isBehind = true;
  isLeaving = false;
  clearTimeout(timer);
  timer = setTimeout(catchUp, ms);
}

export function press(button) {
  pressed = button.name;
  updateIn(0);
}

/** Sends what waits. Resolves once the shop has answered it, or has failed to. */
export async function catchUp() {
  clearTimeout(timer);
  timer = null;
  while (request) await request;
  if (!isBehind || isLeaving || timer) return;
  isBehind = false;
  request = exchange().finally(() => (request = null));
  await request;
}

/** The form itself is being sent, with all that it holds. */
export function stop() {
  isLeaving = true;
}

export const background = () => ({ headers: { "X-Background": "1" }, redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });

export function send() {
  const form = liveForm();
  const options = background();
  if (!form) return fetch(document.querySelector("[data-follows-clerk]").dataset.followsClerk, options);
  const body = new URLSearchParams(new FormData(form));
  if (pressed) body.set(pressed, "");
  if (form.method === "get") {
    history.replaceState(history.state, "", `?${new URLSearchParams([...body].filter(([, value]) => value))}`);
    return fetch(location.href, options);
  }
  // The shop may take this value though its answer never comes. It is not another tab's, then.
  for (const known of form.querySelectorAll("[data-known]")) {
    const { value } = document.getElementById(known.dataset.known);
    known.value = [...new Set([...known.value.split(" "), value])].join(" ");
  }
  return fetch(form.action, { ...options, method: "POST", body, keepalive: true });
}

async function exchange() {
  const parts = [...document.querySelectorAll("[data-live]")];
  const sent = new Map(parts.flatMap(fieldsIn).map((field) => [field.id, read(field)]));
  for (const part of parts) part.ariaBusy = "true";
  const carried = pressed;
  const html = await answer();
  if (html !== null && carried) pressed = null;
  for (const part of parts) part.ariaBusy = null;
  if (isLeaving) return;
  const unreachable = document.querySelector("#unreachable");
  unreachable.textContent = html === null ? unreachable.dataset.words : "";
  unreachable.className = html === null ? "unreachable notice notice--warning" : "";
  if (html === null) {
    updateIn(retryMs);
    retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
    return;
  }
  retryMs = FIRST_RETRY_MS;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const next = parts.map((part) => fresh.querySelector(`[data-live="${part.dataset.live}"]`));
  if (next.includes(null)) return askInTheOpen();
  takeOver(parts, next, sent);
  showCount(Number(fresh.querySelector("[data-cart-count]").textContent));
}

/** The page that came back, or null if trying again may help. */
async function answer() {
  try {
    const response = await send();
    return response.status >= 500 ? null : await response.text();
  } catch {
    return null;
  }
}

/** The answer is another page, such as the one to sign in on. */
function askInTheOpen() {
  stop();
  if (liveForm()) liveForm().submit();
  else location.reload();
}

function takeOver(parts, next, sent) {
  const faults = () => parts.flatMap((part) => [...part.querySelectorAll("[role=alert]")]);
  const told = faults().map((fault) => fault.textContent);
  // A field keeps what it holds, unless the shop answered with another value than it was sent.
  const held = new Map(parts.flatMap(fieldsIn).map((field) => [field.id, read(field)]));
  const values = next.flatMap(fieldsIn).map((field) => {
    const isEchoed = read(field) === sent.get(field.id);
    return [field.id, isEchoed ? held.get(field.id) : read(field)];
  });
  parts.forEach((part, n) => {
    for (const fault of next[n].querySelectorAll("[autofocus]")) fault.autofocus = false;
    patchChildren(part, next[n]);
  });
  for (const [id, value] of values) write(document.getElementById(id), value);
  const news = faults().find((fault) => !told.includes(fault.textContent));
  // Someone who is typing is shown only what is about their own field.
  const typing = isTyped(document.activeElement) && document.activeElement.closest(".field, .cart-line");
  if (!typing || typing.contains(news ?? null)) news?.scrollIntoView({ block: "nearest" });
}

export function showCount(count) {
  const badge = document.querySelector("[data-cart-count]");
  badge.textContent = count;
  badge.hidden = !count;
}
