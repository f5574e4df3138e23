// The list of a person's conversations, from which one is opened or deleted.

const when = new Intl.DateTimeFormat(document.documentElement.lang || undefined, { dateStyle: "medium", timeStyle: "short" });

export class Earlier {
  /** `widget` has ask(frame), resume(id) and its connection. */
  constructor(panel, widget) {
    const find = (selector) => panel.querySelector(selector);
    Object.assign(this, { panel, widget });
    this.toggle = find("[data-clerk-earlier]");
    this.view = find(".clerk-earlier");
    this.list = find(".clerk-earlier ul");
    this.note = find(".clerk-earlier [role=status]");
    this.more = find("[data-clerk-more]");
    this.toggle.addEventListener("click", () => this.show(!this.shown));
    this.more.addEventListener("click", () => widget.ask({ type: "list", offset: this.list.children.length }));
    this.list.addEventListener("click", (event) => this.#clicked(event.target.closest("button")));
  }

  get shown() {
    return !this.view.hidden;
  }

  show(shown) {
    this.view.hidden = !shown;
    this.toggle.ariaExpanded = shown;
    this.panel.toggleAttribute("data-earlier", shown);
    if (!shown) return;
    this.list.replaceChildren();
    this.more.hidden = true;
    this.note.textContent = this.note.dataset.loading;
    this.widget.ask({ type: "list" });
  }

  clear() {
    this.show(false);
    this.list.replaceChildren();
  }

  /** Says whether the frame was for the list. */
  take(frame) {
    if (frame.type === "conversations") {
      if (!frame.offset) this.list.replaceChildren();
      this.list.append(...frame.results.filter(({ id }) => !this.#row(id)).map((each) => this.#draw(each)));
      this.more.hidden = !frame.more;
      this.note.textContent = this.list.children.length ? "" : this.note.dataset.empty;
    } else if (frame.type === "deleted") {
      this.#row(frame.id)?.remove();
      this.note.textContent = this.note.dataset.deleted;
      if (this.shown) this.view.focus();
    } else if (frame.type === "error" && !frame.seq && this.shown) {
      this.note.textContent = frame.message;
    } else return false;
    return true;
  }

  #draw({ id, title, updated, handler, unread }) {
    const row = this.view.querySelector("template").content.firstElementChild.cloneNode(true);
    row.dataset.id = id;
    row.querySelector("b").textContent = title;
    row.querySelector("time").textContent = when.format(new Date(updated));
    row.querySelector(".clerk-badge").hidden = handler === "clerk";
    row.querySelector("[data-unread]").hidden = !unread;
    row.querySelector("[data-does=ask]").ariaLabel += `: ${title}`;
    if (id === this.widget.connection.conversation) row.querySelector("[data-does=open]").ariaCurrent = "true";
    return row;
  }

  #clicked(button) {
    if (!button) return;
    const row = button.closest("li");
    const { does } = button.dataset;
    if (does === "open") return this.widget.resume(row.dataset.id);
    if (does === "delete") return this.widget.ask({ type: "delete", id: row.dataset.id });
    row.querySelector(".clerk-earlier__sure").hidden = does === "keep";
    row.querySelector(`[data-does=${does === "keep" ? "ask" : "keep"}]`).focus();
  }

  #row(id) {
    return this.list.querySelector(`[data-id="${CSS.escape(id)}"]`);
  }
}
