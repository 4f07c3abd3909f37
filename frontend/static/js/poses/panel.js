// One representation's figures: the manifold, the eigen-images and the variance explained.

import { el } from "../dom.js";
import { percent } from "../format.js";
import { degrees } from "./angles.js";
import { Plot } from "./plot.js";

const TEXTS = {
  intensity: { title: "Intensity", note: "Each is a pattern of light and dark that changes as the head turns." },
  gabor: { title: "Gabor", note: "Each is a column of four orientations: 0°, 45°, 90° and 135°." },
};

/** A face in a corner of the plot, with a few short lines under it. */
function inset(kind, alt) {
  const [image, lines] = [el("img", { alt }), el("figcaption", { class: "numeric" })];
  const element = el("figure", { class: kind, hidden: true }, image, lines);
  function show(face, texts) {
    element.hidden = !face;
    if (!face) return;
    image.src = face;
    lines.replaceChildren(...texts.map((text) => el("div", {}, text)));
  }
  return { element, show };
}

export class Panel {
  #pointed = inset("pointed", "The face at the marked point");
  #live = inset("live", "The live face");

  /** `manifold` is one of the figures' `spaces`. `handlers` are the plot's. */
  constructor(representation, manifold, handlers) {
    const { title, note } = TEXTS[representation];
    const { explained, eigen_images: eigenImages, bend } = manifold;
    Object.assign(this, { representation, manifold });
    this.plot = new Plot(`The ${title} manifold in its first three components`, handlers);
    this.slider = el("input", { type: "range", min: 0, "aria-label": `Step through the faces of the ${title} plot` });
    this.slider.addEventListener("input", () => handlers.onPoint({ index: this.slider.valueAsNumber }));
    const eigenImage = (src, index) =>
      el("li", {}, el("img", { src, alt: `Eigen-image ${index + 1}` }), el("small", { class: "muted" }, `PC ${index + 1}`));
    const bar = (share, index) =>
      el("li", {}, percent(share), el("i", { style: { "--share": share / explained[0] } }), el("span", { class: "muted" }, index + 1));
    const firstThree = explained.slice(0, 3).reduce((sum, share) => sum + share);
    this.element = el("section", { class: "card stack", "aria-label": title },
      el("div", { class: "card-header" }, el("h2", {}, `${title} faces`), el("span", { class: "small muted" }, "Drag to rotate, point to see a face")),
      el("div", { class: "stack tight" }, el("div", { class: "plot" }, this.plot.canvas, this.#pointed.element, this.#live.element), this.slider),
      el("div", { class: "stack tight" },
        el("h3", {}, "Variance explained"),
        el("ol", { class: "variance numeric" }, explained.map(bar)),
        el("p", { class: "small muted" }, `The plot holds ${percent(firstThree)}. Two straight lines, from each profile to the front, fit ${percent(1 - bend)} of that.`),
      ),
      el("div", { class: "stack tight" },
        el("h3", {}, "Eigen-images"),
        el("ol", { class: `eigen-images ${representation}` }, eigenImages.map(eigenImage)),
        el("p", { class: "small muted" }, note),
      ),
    );
  }

  /** Each of `shown`, and of the live `trail`, is an answer of the API; `shown` ones have a `marker`. */
  draw({ view, shown, pointed, trail }) {
    const mine = (series) => series.spaces[this.representation];
    this.plot.draw({
      view,
      pointed,
      curve: { points: this.manifold.curve, yaws: this.manifold.curve_yaws },
      sequences: shown.map((series) => ({ series, marker: series.marker, points: mine(series).points, yaws: series.yaws })),
      trail: trail.map((face) => mine(face).points[0]),
    });
    const caption = (series, index) => {
      const { yaws, distances } = mine(series);
      const placed = distances ? [`curve ${degrees(yaws[index])}`, `distance ${distances[index].toFixed(2)}`] : [];
      return [`yaw ${degrees(series.yaws[index])}`, ...placed];
    };
    const [{ series, index }, live] = [pointed, trail.at(-1)];
    this.#pointed.show(series.faces[index], caption(series, index));
    this.#live.show(live?.faces[0], live && caption(live, 0));
    Object.assign(this.slider, { max: series.faces.length - 1, value: index, ariaValueText: caption(series, index).join(", ") });
  }
}
