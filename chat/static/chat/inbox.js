// The staff inbox. It works as plain pages; this keeps it up to date, and sends without leaving.

const PAUSE_MS = 1500;

const root = document.querySelector(".clerk-inbox");
const part = (name) => root.querySelector(`[data-part=${name}]`);
const form = root.querySelector(".clerk-inbox__chat > form");
const outcome = root.querySelector(".clerk-inbox__outcome");
const trouble = root.querySelector(".clerk-inbox__trouble");
const scroller = root.querySelector(".clerk-scroll");
const title = document.title;
const drawn = {};
let after = root.dataset.after;

async function request(options, url = `?after=${after}`) {
  // Not followed, because a redirect leads to the sign-in page.
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(60000), ...options });
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return response.json();
}

function show(news) {
  document.title = news.unanswered ? `(${news.unanswered}) ${title}` : title;
  for (const name of ["queue", "facts"]) {
    if (!(name in news) || news[name] === drawn[name]) continue;
    const focused = part(name).querySelector("a:focus")?.getAttribute("href");
    part(name).innerHTML = drawn[name] = news[name];
    if (focused) part(name).querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus();
  }
  if (!form) return;
  const atEnd = scroller.scrollTop + scroller.clientHeight > scroller.scrollHeight - 60;
  // A reply that is half written stays, so that it can be copied.
  form.hidden = !news.can_answer && !form.elements.text.value;
  part("entries").insertAdjacentHTML("beforeend", news.entries.trim());
  after = news.after;
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}

async function keepLooking() {
  try {
    show(await request());
    trouble.hidden = true;
  } catch ({ status }) {
    trouble.hidden = false;
    trouble.textContent = status === 404 ? root.dataset.gone : root.dataset.offline;
    if (status === 404) return;
  }
  setTimeout(keepLooking, PAUSE_MS);
}

async function send(event) {
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  const field = form.elements.text;
  field.value = "";
  outcome.textContent = root.dataset.sending;
  const answer = await request({ method: "POST", body }).catch(() => ({ outcome: root.dataset.unsent, refused: true }));
  outcome.textContent = answer.outcome;
  if (!answer.refused) return;
  field.value = `${body.get("text")}\n${field.value}`.trim();
  form.hidden = false;
}

async function draft({ currentTarget: button }) {
  if (button.ariaDisabled) return;
  const field = form.elements.text;
  const notes = field.value;
  button.ariaDisabled = true;
  outcome.textContent = button.dataset.writing;
  const answer = await request({ method: "POST", body: new FormData(form) }, button.dataset.draft).catch(() => ({}));
  button.ariaDisabled = null;
  outcome.textContent = answer.outcome ?? button.dataset.failed;
  if (!answer.draft) return;
  // What was typed while the model wrote is not in its draft.
  field.value = field.value === notes ? answer.draft : `${field.value}\n\n${answer.draft}`.trim();
  field.focus();
}

const drafter = form?.querySelector("[data-draft]");
if (drafter) {
  drafter.hidden = false;
  drafter.addEventListener("click", draft);
}
if (form) {
  scroller.scrollTop = scroller.scrollHeight;
  form.addEventListener("submit", send);
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
  });
}
keepLooking();
