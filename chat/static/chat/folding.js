// What a turn looked up on the way folds into a line, and the card that answers stays.

/** So many results of one tool at once are a survey, of which the reply gives the finding. */
const SURVEY = 3;

export class Folding {
  #turns = new Map();

  constructor(template) {
    this.template = template;
  }

  clear() {
    this.#turns.clear();
  }

  /** Called once an entry is in the log. Gives what stands for it there. */
  add(node, frame) {
    if (!frame.turn || !["tool_result", "approval", "form"].includes(frame.type)) return node;
    if (!this.#turns.has(frame.turn)) this.#turns.set(frame.turn, []);
    const cards = this.#turns.get(frame.turn);
    const { type, tool, title, effect, ok, step } = frame;
    // The mark keeps the card's place, since a later result can bring it back.
    const mark = document.createComment("");
    node.before(mark);
    cards.push({ node, mark, type, tool, title, effect, ok, step });
    this.#arrange(cards);
    return node.closest(".clerk-lookups") ?? node;
  }

  #arrange(cards) {
    const folded = onTheWay(cards);
    const lines = new Set(cards.map(({ node }) => node.closest(".clerk-lookups")));
    let run = [];
    for (const card of [...cards, null]) {
      if (folded.has(card) && (!run.length || isRead(run[0]) === isRead(card))) run.push(card);
      else {
        if (run.length) this.#fold(run);
        run = folded.has(card) ? [card] : [];
        if (!run.length && card?.node.closest(".clerk-lookups")) card.mark.after(card.node);
      }
    }
    lines.forEach((line) => line?.remove());
  }

  #fold(cards) {
    const line = this.template.content.firstElementChild.cloneNode(true);
    const counts = new Map();
    for (const { title } of cards) counts.set(title, (counts.get(title) ?? 0) + 1);
    const names = [...counts].map(([title, count]) => (count > 1 ? `${title} × ${count}` : title));
    line.firstElementChild.textContent = `${line.dataset[isRead(cards[0]) ? "read" : "written"]} ${names.join(", ")}`;
    cards[0].mark.after(line);
    line.append(...cards.map(({ node }) => node).filter((node) => node.isConnected));
  }
}

const isRead = ({ effect }) => effect === "read";

function onTheWay(cards) {
  const alike = (card) => cards.filter(({ tool, step }) => tool === card.tool && step === card.step);
  const isSurvey = (card) => isRead(card) && alike(card).length >= SURVEY;
  const answers = (card) => !isSurvey(card) && !(isRead(card) && !card.ok && cards.some(({ ok }) => ok));
  return new Set(
    cards.filter((card, index) => {
      const later = cards.slice(index + 1);
      if (card.type !== "tool_result") return false;
      // A change that failed is always shown. Of several alike, a batch's card says how each went.
      if (!isRead(card)) {
        const others = card.effect === "confirm" ? alike(card).slice(SURVEY - 1) : later;
        return card.ok && others.some(({ tool, ok }) => ok && tool === card.tool);
      }
      return isSurvey(card) || later.some((next) => answers(next) && (!isRead(next) || next.step > card.step));
    }),
  );
}
