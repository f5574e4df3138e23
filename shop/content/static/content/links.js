// Offers the shop's own pages, in each box that asks where a link leads.

const list = Object.assign(document.createElement("datalist"), { id: "link-targets" });
let asking;

async function offer({ target: box }) {
  // An address has been chosen, or is being pasted.
  if (!box.dataset?.targets || box.value.includes("/")) return;
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const url = `${box.dataset.targets}?${new URLSearchParams({ q: box.value })}`;
  const found = await fetch(url, { signal }).then((reply) => reply.json()).catch(() => null);
  if (found) list.replaceChildren(...found.results.map(([address, name]) => new Option(name, address)));
}

document.body.append(list);
document.addEventListener("focusin", offer);
document.addEventListener("input", offer);
