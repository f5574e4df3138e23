// Approvals on screen. Several of one kind, from one turn, are listed in a card with one button.
// Each stays an approval of its own to the server, and a verdict names those that it is for.

export class Approvals {
  constructor(log, template) {
    Object.assign(this, { log, template });
    log.addEventListener("change", ({ target }) => target.matches("[data-approval] > input") && this.#count(target.closest("[data-batch]")));
  }

  find(id) {
    return this.log.querySelector(`[data-approval="${CSS.escape(id)}"]`);
  }

  /** Gives the entry that shows it: its own, or that of the others of its kind. */
  gather(entry, { tool, turn }) {
    if (!turn) return entry;
    const kind = `${turn} ${tool}`;
    const first = this.log.querySelector(`[data-kind="${CSS.escape(kind)}"]`);
    entry.dataset.kind = kind;
    if (!first) return entry;
    const batch = first.querySelector("[data-batch]") ?? this.#start(first);
    this.#list(batch, entry.querySelector("[data-approval]"));
    entry.remove();
    return first;
  }

  /** The frames for a press. What was not ticked is declined. */
  press(button) {
    const card = button.closest("[data-batch], [data-approval]");
    const type = button.dataset.clerkVerdict;
    card.querySelectorAll("[data-clerk-verdict]").forEach((each) => (each.disabled = true));
    if (!card.matches("[data-batch]")) return [{ type, id: card.dataset.approval }];
    const isApproved = (box) => type === "approve" && box.checked;
    const frame = (verdict, boxes) => {
      const [id, ...also] = boxes.map((box) => box.parentNode.dataset.approval);
      return id ? [{ type: verdict, id, also }] : [];
    };
    const boxes = this.#boxes(card);
    return [...frame("reject", boxes.filter((box) => !isApproved(box))), ...frame("approve", boxes.filter(isApproved))];
  }

  settle({ id, state, label }) {
    const card = this.find(id);
    if (!card) return;
    card.dataset.state = state;
    const batch = card.closest("[data-batch]");
    const badge = card.querySelector("[data-approval-state]") ?? card.appendChild(document.createElement("span"));
    badge.textContent = label;
    badge.className = `clerk-badge${{ done: " clerk-badge--good", failed: " clerk-badge--bad", unknown: " clerk-badge--bad" }[state] ?? ""}`;
    card.querySelector(batch ? ":scope > input" : ".clerk-approval__verdicts")?.remove();
    if (batch) this.#count(batch);
  }

  #start(entry) {
    const card = entry.querySelector("[data-approval]");
    const batch = this.template.content.firstElementChild.cloneNode(true);
    batch.ariaLabel = batch.querySelector(".clerk-title").textContent = card.querySelector(".clerk-title").textContent;
    batch.dataset.approve = card.querySelector("[data-clerk-verdict=approve]")?.textContent ?? batch.ariaLabel;
    entry.append(batch);
    this.#list(batch, card);
    return batch;
  }

  #list(batch, card) {
    const body = card.querySelector(".clerk-approval__body");
    const row = document.createElement("div");
    row.dataset.approval = card.dataset.approval;
    if (card.dataset.state) {
      row.dataset.state = card.dataset.state;
      row.append(body, card.querySelector("[data-approval-state]"));
    } else {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
      box.ariaLabel = (body.querySelector("p, dl") ?? body).textContent.trim();
      row.append(box, body);
    }
    card.remove();
    batch.querySelector(":scope > .clerk-list").append(row);
    this.#count(batch);
  }

  #count(batch) {
    const boxes = this.#boxes(batch);
    const approve = batch.querySelector(":scope > .clerk-approval__verdicts > [data-clerk-verdict=approve]");
    const ticked = boxes.filter((box) => box.checked).length;
    approve.textContent = `${batch.dataset.approve} (${ticked})`;
    approve.hidden = !ticked;
    approve.parentNode.hidden = batch.querySelector("header .clerk-badge").hidden = !boxes.length;
    batch.toggleAttribute("data-state", !boxes.length);
  }

  #boxes(batch) {
    return [...batch.querySelectorAll("[data-approval] > input")];
  }
}
