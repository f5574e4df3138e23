// Brings an element up to date in place. Its fields and buttons stay the same nodes, so the focus,
// the caret, a phone's keyboard and a tap that has begun all carry on.

// A form's fields hide its own properties, such as `id` and `remove`, by their names.
const identity = (node) => [node.nodeName, ...["id", "class", "name"].map((name) => node.getAttribute?.(name))].join();

export function patchChildren(parent, fresh) {
  const wanted = [...fresh.childNodes];
  const identities = wanted.map(identity);
  let next = parent.firstChild;
  const take = () => {
    const taken = next;
    next = next.nextSibling;
    return taken;
  };
  wanted.forEach((node, n) => {
    const isLater = () => next.nodeType === Node.ELEMENT_NODE && identities.includes(identity(next), n);
    while (next && identity(next) !== identities[n] && !isLater()) parent.removeChild(take());
    if (next && identity(next) === identities[n]) patch(take(), node);
    else parent.insertBefore(node, next);
  });
  while (next) parent.removeChild(take());
}

function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  const controls = "input, select, textarea, button";
  if (!node.matches?.(controls) && !node.querySelector?.(controls)) return node.replaceWith(fresh);
  if (node.open) fresh.open = true;
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  patchChildren(node, fresh);
}
