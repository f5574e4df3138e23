// Keeps the progress of an import or a copy current, and refuses a file that is too large to send.

const PAUSE = 1500;

async function follow(live) {
  const { stage } = live.dataset;
  for (;;) {
    await new Promise((resume) => setTimeout(resume, PAUSE));
    if (document.hidden) continue;
    // A server that is restarting will be back, and the work with it.
    const reply = await fetch(location.href).catch(() => null);
    if (!reply || reply.status >= 500) continue;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.getElementById("live");
    if (fresh?.dataset.stage !== stage) return location.reload();
    if (fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
  }
}

function watchUpload(form) {
  const input = form.querySelector("[type=file]");
  const button = form.querySelector("button");
  const label = button.textContent;
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > Number(form.dataset.limit);
    input.setCustomValidity(tooLarge ? form.dataset.tooLarge : "");
    input.reportValidity();
  });
  form.addEventListener("submit", () => {
    Object.assign(button, { disabled: true, textContent: form.dataset.busy });
  });
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}

document.querySelectorAll("#live[data-stage]").forEach(follow);
document.querySelectorAll("form[data-limit]").forEach(watchUpload);
