// Photos: choosing and uploading them for the next message, and showing those of the transcript.

import { transport } from "./connection.js";

const MOST = 4;

export async function request(path, options) {
  const headers = await transport.headers?.();
  return fetch(new URL(path, transport.site ?? location.href), { ...options, headers });
}

/** A page on another origin has a token and no cookie, which an image's own request would lack. */
async function addressOf(path) {
  return transport.headers ? URL.createObjectURL(await (await request(path)).blob()) : path;
}

function picture(photo, alt) {
  const image = Object.assign(new Image(), { alt });
  addressOf(photo.url).then((address) => (image.src = address), () => {});
  return image;
}

export function withPhotos(bubble, { photos }, alt) {
  if (!photos) return bubble;
  const row = Object.assign(document.createElement("span"), { className: "clerk-photos" });
  for (const photo of photos) {
    const link = Object.assign(document.createElement("a"), { target: "_blank" });
    if (!transport.headers) link.href = `${photo.url}?large`;
    link.append(picture(photo, alt));
    row.append(link);
  }
  bubble.prepend(row);
  return bubble;
}

export class PhotoTray {
  /** Each has its `node`, and its `photo` once it is uploaded. */
  #chosen = [];
  /** Those whose message has gone, and has not been heard back yet. */
  #sent = [];
  #uploading = Promise.resolve();
  #greeted = null;
  #hasConversation = this.#nextGreeting();
  #sendsWhenDone = false;

  constructor(panel, widget) {
    this.widget = widget;
    this.tray = panel.querySelector(".clerk-tray");
    if (!this.tray) return;
    this.list = this.tray.querySelector("ul");
    this.problem = this.tray.querySelector("[role=alert]");
    const chooser = this.tray.querySelector("input");
    panel.querySelector("[data-clerk-photo]").addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      this.#add([...chooser.files]);
      chooser.value = "";
    });
    widget.input.addEventListener("paste", (event) => {
      // A word processor puts a picture of the copied words beside them.
      if (!event.clipboardData.types.includes("text/plain")) this.#dropped(event, event.clipboardData);
    });
    panel.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
    panel.addEventListener("drop", (event) => this.#dropped(event, event.dataTransfer));
  }

  /** Whether the message must wait for an upload. It is then sent when that has succeeded. */
  holdsBack() {
    return (this.#sendsWhenDone = this.#chosen.some(({ photo }) => !photo));
  }

  /** The ids for a message, or nothing if it has no photo. */
  take() {
    const taken = this.#chosen.splice(0);
    this.#sent.push(...taken);
    this.#draw("");
    return taken.length ? taken.map(({ photo }) => photo.id) : undefined;
  }

  follow(frame, isIdle) {
    if (frame.type === "ready") this.#greeted();
    const heard = [frame, ...(frame.transcript ?? [])].flatMap(({ photos }) => photos ?? []);
    this.#sent = this.#sent.filter(({ photo }) => !heard.some(({ id }) => id === photo.id));
    // Like its words, a refused message's photos go back into the composer.
    if (isIdle && this.#sent.length) {
      this.#chosen.unshift(...this.#sent.splice(0));
      this.#draw();
    }
  }

  /** An upload belongs to one conversation. */
  clear() {
    this.#chosen = this.#chosen.filter(({ photo }) => !photo);
    this.#sent = [];
    if (!this.#chosen.length) this.#hasConversation = this.#nextGreeting();
    this.#draw("");
  }

  #nextGreeting() {
    return new Promise((resolve) => (this.#greeted = resolve));
  }

  #dropped(event, { files }) {
    if (!files.length) return;
    event.preventDefault();
    this.#add([...files]);
  }

  #add(files) {
    const room = Math.max(0, MOST - this.#chosen.length);
    for (const file of files.slice(0, room)) {
      const item = { node: this.tray.querySelector("template").content.firstElementChild.cloneNode(true) };
      item.node.querySelector("button").addEventListener("click", () => this.#remove(item));
      this.#chosen.push(item);
      this.#uploading = this.#uploading.then(() => this.#upload(item, file));
    }
    this.#draw(files.length > room ? this.tray.dataset.tooMany : "");
  }

  async #upload(item, file) {
    const { failed, tooLarge, mostBytes, path, alt } = this.tray.dataset;
    await this.#hasConversation;
    let answer = { message: tooLarge };
    if (file.size <= mostBytes) {
      const sending = request(`${path}${this.widget.connection.conversation}/`, { method: "POST", body: file });
      answer = await sending.then((response) => response.json()).catch(() => ({}));
    }
    if (!answer.id) {
      this.#sendsWhenDone = false;
      this.#chosen = this.#chosen.filter((each) => each !== item);
      return this.#draw(answer.message ?? failed);
    }
    item.photo = answer;
    if (!this.#chosen.includes(item)) return this.#remove(item);
    item.node.querySelector(".clerk-dots").replaceWith(picture(answer, alt));
    if (this.#sendsWhenDone) this.widget.composer.requestSubmit();
  }

  #remove(item) {
    if (this.#chosen.includes(item)) this.widget.panel.querySelector("[data-clerk-photo]").focus();
    this.#chosen = this.#chosen.filter((each) => each !== item);
    this.#sendsWhenDone = false;
    if (item.photo) request(item.photo.url, { method: "DELETE" }).catch(() => {});
    this.#draw();
  }

  #draw(problem) {
    if (!this.tray) return;
    this.list.replaceChildren(...this.#chosen.map(({ node }) => node));
    if (problem !== undefined) this.problem.textContent = problem;
  }
}
