// A product's pictures: the strip, its thumbnails, and the same pictures over the whole screen.

const strip = document.querySelector(".gallery__strip");
const thumbs = [...document.querySelectorAll(".gallery__thumbs a")];
const zoom = document.querySelector(".zoom");

const placeIn = (row) => Math.round(Math.abs(row.scrollLeft) / row.clientWidth);

function slide(row, index) {
  row.scrollLeft += row.children[index].getBoundingClientRect().x - row.getBoundingClientRect().x;
}

export const showPicture = (index) => slide(strip, index);

thumbs.forEach((thumb, index) =>
  thumb.addEventListener("click", (event) => {
    event.preventDefault();
    showPicture(index);
  }),
);

strip?.addEventListener("scroll", () => {
  const shown = placeIn(strip);
  thumbs.forEach((thumb, index) => (thumb.ariaCurrent = index === shown ? "true" : null));
  const row = thumbs[shown]?.closest("ul");
  if (row) row.scrollLeft += thumbs[shown].getBoundingClientRect().x - row.getBoundingClientRect().x - row.clientWidth / 3;
});

if (zoom) attachZoom();

function attachZoom() {
  const links = [...strip.children];
  const frames = zoom.querySelector(".zoom__strip");
  const closer = zoom.querySelector("[aria-pressed]");
  const isClose = () => closer.ariaPressed === "true";
  let shown;

  function frameFor(link) {
    const frame = document.createElement("div");
    frame.append(Object.assign(new Image(), { loading: "lazy", src: link.href, alt: link.firstElementChild.alt }));
    return frame;
  }

  function tell(index) {
    shown = index;
    zoom.querySelector("[role=status]")?.replaceChildren(`${index + 1} / ${links.length}`);
  }

  /** The point that was tapped stays under the finger. */
  function lookCloser(close, x = innerWidth / 2, y = innerHeight / 2) {
    const frame = frames.children[shown];
    closer.ariaPressed = String(close);
    frame.classList.toggle("is-close", close);
    frame.tabIndex = close ? 0 : -1;
    frame.scrollTo(x * (frame.scrollWidth / frame.clientWidth - 1), y * (frame.scrollHeight / frame.clientHeight - 1));
  }

  function turn(step) {
    lookCloser(false);
    tell((shown + step + links.length) % links.length);
    slide(frames, shown);
  }

  /** The zoom looks like a page, so it has a step in the history, and Back closes it. */
  function followHistory() {
    const index = history.state?.zoomed;
    if (!links[index]) return zoom.close();
    frames.replaceChildren(...links.map(frameFor));
    zoom.showModal();
    tell(index);
    turn(0);
  }

  links.forEach((link, index) =>
    link.addEventListener("click", (event) => {
      event.preventDefault();
      history.pushState({ ...history.state, zoomed: index }, "");
      followHistory();
    }),
  );
  addEventListener("popstate", followHistory);
  followHistory();
  frames.addEventListener("scroll", () => zoom.open && tell(placeIn(frames)));
  frames.addEventListener("click", ({ clientX, clientY }) => lookCloser(!isClose(), clientX, clientY));
  closer.addEventListener("click", () => {
    lookCloser(!isClose());
    if (isClose()) frames.children[shown].focus();
  });
  for (const button of zoom.querySelectorAll("[data-turn]")) {
    button.addEventListener("click", () => turn(Number(button.dataset.turn)));
  }
  zoom.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step && !isClose()) turn(document.dir === "rtl" ? -step : step);
  });
  zoom.addEventListener("close", () => {
    links[shown].focus({ preventScroll: true });
    showPicture(shown);
    if (links[history.state?.zoomed]) history.back();
  });
}
