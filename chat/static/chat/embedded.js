// Puts the widget on a page of another origin, and signs its socket in with the page's token.

import { transport } from "./connection.js";

const SIGNED_OUT = 4401;
const here = (path) => new URL(path, import.meta.url);

async function currentToken() {
  try {
    return (await window.clerkToken?.()) || null;
  } catch (error) {
    console.error("clerkToken() failed.", error);
    return null;
  }
}

/** Tokens are short-lived, so each frame goes after the page's newest one. */
class TokenSocket extends WebSocket {
  #token = null;
  #sending = Promise.resolve();

  constructor(url) {
    url.searchParams.set("auth", "frame");
    super(url);
    this.addEventListener("open", () => this.send(null));
  }

  send(frame) {
    this.#sending = this.#sending.then(async () => {
      const token = await currentToken();
      if (!token) return this.close(SIGNED_OUT);
      if (token !== this.#token) super.send(JSON.stringify({ type: "auth", token }));
      this.#token = token;
      if (frame) super.send(frame);
    });
  }
}

function addStyles(name) {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: here(name) });
  document.head.append(link);
  return new Promise((settled) => (link.onload = link.onerror = settled));
}

/** A path in a card or a reply is the API's site's, not this page's. */
function pointAtTheSite(root) {
  for (const attribute of ["src", "href"]) {
    for (const node of root.querySelectorAll(`[${attribute}^="/"]:not([data-clerk-sign-in])`)) {
      node.setAttribute(attribute, here(node.getAttribute(attribute)));
    }
  }
}

const [markup] = await Promise.all([
  fetch(here("."), { credentials: "omit" }).then((response) => response.text()),
  addStyles("widget.css"),
  addStyles("cards.css"),
  document.body ?? new Promise((parsed) => addEventListener("DOMContentLoaded", parsed)),
]);
const root = new DOMParser().parseFromString(markup, "text/html").getElementById("clerk");
root.dataset.socket = here(root.dataset.socket).href.replace(/^http/, "ws");
delete root.dataset.session;
transport.Socket = TokenSocket;
transport.site = import.meta.url;
transport.headers = async () => ({ Authorization: `${root.dataset.tokenScheme} ${await currentToken()}` });
new MutationObserver(() => pointAtTheSite(root)).observe(root, { childList: true, subtree: true });

let started = null;

async function showIfSignedIn() {
  const signedIn = Boolean(await currentToken());
  if (signedIn && !started) {
    document.body.append(root);
    started = import(here("launcher.js"));
  }
  if (!signedIn && started) root.querySelector("[data-clerk-close]").click();
  root.style.display = signedIn ? "" : "none";
}

document.addEventListener("clerk:identity", showIfSignedIn);
await showIfSignedIn();
