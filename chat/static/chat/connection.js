// The socket: it gets a session, resumes the conversation, and comes back by itself.

const NO_SUCH_CONVERSATION = 4404;
const IDENTITY_CHANGED = 4401;
const UNANSWERED = ["cancel", "ping"];
const LONGEST_WAIT_MS = 15000;

/** A front end on another origin puts a socket here that carries its token. */
export const transport = { Socket: WebSocket };

/** Storage that a browser may refuse, as it does when cookies are blocked. */
export function remembered(area, key) {
  const attempt = (action) => {
    try {
      return action(window[area]);
    } catch {
      return null;
    }
  };
  return {
    get: () => attempt((storage) => storage.getItem(key)),
    set: (value) => attempt((storage) => (value ? storage.setItem(key, value) : storage.removeItem(key))),
  };
}

export class Connection {
  #socket = null;
  #started = false;
  #ready = false;
  #failures = 0;
  #timer = 0;
  #attempt = 0;
  #unsent = [];
  #conversation = null;
  #seen = 0;
  /** The stored conversation was refused, perhaps only because a sign-in was under way. */
  #standingIn = false;
  #tabs = new BroadcastChannel("clerk");
  /** The server has said that this is someone else now, and has not greeted them yet. */
  isExpelled = false;

  /** `listener` has onFrame(frame), onStatus(name), onReset() and onLeft(). */
  constructor({ socket, session, staff }, listener) {
    Object.assign(this, { path: socket, session, staff, listener });
    this.stored = remembered("localStorage", staff ? "clerk.staff" : "clerk.conversation");
    addEventListener("online", () => this.#wake());
    // Signing in or out in another tab changes who this is, and the server checks on a ping.
    const check = () => document.hidden || this.#wake();
    document.addEventListener("visibilitychange", check);
    addEventListener("focus", check);
    // A window beside that tab stays in view, so it is told of each page that loads there.
    this.#tabs.onmessage = check;
    this.#tabs.postMessage(null);
    addEventListener("pageshow", (event) => event.persisted && this.#wake());
    // A page that signs in or out without reloading says so.
    document.addEventListener("clerk:identity", () => {
      this.#tabs.postMessage(null);
      listener.onLeft();
      this.#started ? this.startOver() : this.#forget();
    });
  }

  start() {
    if (this.#started) return;
    this.#started = true;
    this.#conversation = this.stored.get();
    this.#connect();
  }

  /** A frame is sent once at most. Until the socket is ready, it waits here. */
  send(frame) {
    this.start();
    if (!this.notify(frame)) this.#unsent.push(frame);
  }

  /** Send a frame that is worth nothing later, and say whether it went. */
  notify(frame) {
    const open = this.#ready && this.#socket.readyState === WebSocket.OPEN;
    if (open) this.#socket.send(JSON.stringify(frame));
    return open;
  }

  /** The unsent frames, each of which will get a `done`. */
  get waiting() {
    return this.#unsent.filter(({ type }) => !UNANSWERED.includes(type));
  }

  dropWaiting() {
    this.#unsent = [];
  }

  get conversation() {
    return this.#conversation;
  }

  resume(conversation) {
    this.#leave();
    this.#started = true;
    this.#conversation = conversation;
    this.#connect();
  }

  startOver() {
    this.#forget();
    this.#connect();
  }

  #forget() {
    this.stored.set(null);
    this.#standingIn = false;
    this.#leave();
  }

  #leave() {
    this.#conversation = null;
    this.#clear();
  }

  #clear() {
    // A press in the old conversation, perhaps another person's, must not act in the new one.
    if (this.#seen) this.#unsent = this.#unsent.filter(({ type }) => type === "message" || type === "list");
    this.#seen = 0;
    this.listener.onReset();
  }

  #wake() {
    if (this.#ready) this.send({ type: "ping" });
    else if (this.#timer) this.#connect();
  }

  async #connect() {
    const attempt = ++this.#attempt;
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#ready = false;
    this.#socket?.close(1000);
    if (!this.#failures) this.listener.onStatus("connecting");
    // Only a new conversation may need a session. Asking for one during a sign-in could undo it.
    const reached = !this.session || this.#conversation || await fetch(this.session, { cache: "no-store" }).then(() => true, () => false);
    if (attempt !== this.#attempt) return;
    if (!reached) return this.#closed(1006);

    const url = new URL(this.path, location.href.replace(/^http/, "ws"));
    url.searchParams.set("html", "live");
    if (this.staff) url.searchParams.set("staff", "1");
    if (this.#conversation) url.searchParams.set("conversation", this.#conversation);
    if (this.#seen) url.searchParams.set("after", this.#seen);
    this.#socket = new transport.Socket(url);
    this.#socket.onmessage = (event) => attempt === this.#attempt && this.#received(JSON.parse(event.data));
    this.#socket.onclose = (event) => attempt === this.#attempt && this.#closed(event.code);
  }

  #received(frame) {
    if (frame.type === "ready") {
      this.#ready = true;
      this.#failures = 0;
      this.#conversation = frame.conversation;
    }
    if (frame.type === "ready" || frame.code === "identity") this.isExpelled = frame.type !== "ready";
    if (!this.#ready || frame.code === "identity" || frame.code === "gone") return;
    for (const entry of frame.transcript ?? [frame]) this.#seen = Math.max(this.#seen, entry.seq ?? 0);
    if (this.#standingIn ? this.#seen : frame.type === "ready") {
      this.#standingIn = false;
      this.stored.set(this.#conversation);
    }
    this.listener.onFrame(frame);
    if (frame.type === "ready") this.#unsent.splice(0).forEach((each) => this.send(each));
  }

  #closed(code) {
    const wasReady = this.#ready;
    this.#ready = false;
    if (code === NO_SUCH_CONVERSATION && this.#conversation) {
      this.#standingIn = true;
      this.#leave();
      return this.#connect();
    }
    if (code === IDENTITY_CHANGED && wasReady) return this.#connect();
    // On a site that takes no guests, no new conversation comes to replace what is on screen.
    if (code === IDENTITY_CHANGED && this.#seen) {
      this.listener.onLeft();
      this.#clear();
    }
    const wait = Math.min(LONGEST_WAIT_MS, 400 * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    this.listener.onStatus(code >= 4000 ? "refused" : "offline");
    this.#timer = setTimeout(() => this.#connect(), wait);
  }
}
