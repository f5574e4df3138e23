// Pictures in the editor. It holds each as a figure with a caption, and the shop stores an <img>.

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

export function forEditor(html) {
  const page = parse(html);
  for (const img of page.querySelectorAll("img")) {
    const figure = page.createElement("span");
    figure.dataset.trixAttachment = JSON.stringify({ contentType: "image", url: img.getAttribute("src") });
    if (img.alt) figure.dataset.trixAttributes = JSON.stringify({ caption: img.alt });
    img.replaceWith(figure);
  }
  return page.body.innerHTML;
}

export function forShop(html) {
  // A parser would end the paragraph at a figure.
  const page = parse(html.replace(/<(\/?)fig(?:ure|caption)\b/g, "<$1span"));
  for (const figure of page.querySelectorAll("[data-trix-attachment]")) {
    const img = page.createElement("img");
    const { url } = JSON.parse(figure.dataset.trixAttachment);
    img.setAttribute("src", url);
    img.alt = JSON.parse(figure.dataset.trixAttributes ?? "{}").caption ?? "";
    figure.replaceWith(url ? img : "");
  }
  return page.body.innerHTML;
}

export function takePictures(box, field) {
  const [button, status] = [box.querySelector("[data-picture]"), box.querySelector("[role=status]")];
  const words = status.dataset;
  // A gallery of several would be stored as a block that the editor cannot read back.
  Trix.config.attachments.preview = { caption: { name: false, size: false } };
  Trix.config.lang.captionPlaceholder = words.caption;
  // Outside the page, where the admin's theme would take it for one of its own.
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true, accept: "image/*,.heic,.heif" });
  chooser.addEventListener("change", () => {
    box.querySelector("trix-editor").editor.insertFiles(chooser.files);
    chooser.value = "";
  });
  button.addEventListener("click", () => chooser.click());
  button.hidden = false;

  let uploading = 0;
  field.form.addEventListener("submit", (event) => {
    if (!uploading) return;
    event.preventDefault();
    status.scrollIntoView({ block: "center" });
  });
  box.addEventListener("trix-attachment-add", async ({ attachment }) => {
    if (!attachment.file) return;
    const body = new FormData();
    body.set("picture", attachment.file);
    body.set("csrfmiddlewaretoken", field.form.elements.csrfmiddlewaretoken.value);
    uploading += 1;
    status.textContent = words.uploading;
    const { url, refusal } = await fetch(field.dataset.pictures, { method: "POST", body })
      .then((reply) => reply.json())
      .catch(() => ({ refusal: words.failed }));
    uploading -= 1;
    if (url) attachment.setAttributes({ url, contentType: "image" });
    else attachment.remove();
    if (refusal || (!uploading && status.textContent === words.uploading)) status.textContent = refusal ?? "";
  });
}
