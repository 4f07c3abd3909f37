// A 3-D plot of sequences in the first three components, on a canvas.

import { el } from "../dom.js";
import { yawColour } from "./angles.js";

const RADIANS_A_PIXEL = 0.01;
const KEY_TURNS = { ArrowLeft: [-0.15, 0], ArrowRight: [0.15, 0], ArrowUp: [0, -0.15], ArrowDown: [0, 0.15] };
const REACH_PIXELS = 28;

/** The shapes that tell sequences apart, since colour stands for the angle. The first is the plot's own. */
export const MARKERS = [
  { symbol: "●", corners: 20, turn: 0 },
  { symbol: "▲", corners: 3, turn: -Math.PI / 2 },
  { symbol: "■", corners: 4, turn: Math.PI / 4 },
  { symbol: "◆", corners: 4, turn: 0 },
  { symbol: "▼", corners: 3, turn: Math.PI / 2 },
];

export class Plot {
  canvas = el("canvas", { tabindex: 0, role: "img" });
  #context = this.canvas.getContext("2d");
  #dots = [];
  #scene;
  #scale = 1;

  /** `onTurn(around, over)` gets radians, and `onPoint({series, index})` the dot under the pointer. */
  constructor(label, { onTurn, onPoint }) {
    const { canvas } = this;
    canvas.ariaLabel = `${label}. The arrow keys rotate it.`;
    let last;
    const point = (event) => {
      const dot = this.#dotAt(event.offsetX, event.offsetY);
      if (dot) onPoint(dot);
    };
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      last = event;
      point(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return point(event);
      onTurn((event.x - last.x) * RADIANS_A_PIXEL, (event.y - last.y) * RADIANS_A_PIXEL);
      last = event;
    });
    canvas.addEventListener("keydown", (event) => {
      if (!KEY_TURNS[event.key]) return;
      event.preventDefault();
      onTurn(...KEY_TURNS[event.key]);
    });
    const repaint = () => this.#scene && this.draw(this.#scene);
    new ResizeObserver(repaint).observe(canvas);
    new MutationObserver(repaint).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  }

  /**
   * `view` is `{around, over}`, and `curve` the manifold's `{points, yaws}`. Each of `sequences` is
   * `{series, marker, points, yaws}`. `trail` holds the live face's last points.
   */
  draw(scene) {
    this.#scene = scene;
    const { curve, sequences, pointed, trail } = scene;
    const [context, { clientWidth: width, clientHeight: height }] = [this.#context, this.canvas];
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.translate(width / 2, height / 2);
    const radius = Math.max(...sequences.flatMap(({ points }) => points.map((point) => Math.hypot(...point))));
    this.#scale = (0.44 * Math.min(width, 1.1 * height)) / radius;
    const ink = getComputedStyle(this.canvas).color;

    this.#drawAxes(radius, ink);
    curve.points.slice(1).forEach((point, index) => this.#line([curve.points[index], point], yawColour((curve.yaws[index] + curve.yaws[index + 1]) / 2), 3));
    sequences.forEach(({ points }) => this.#line(points, ink, 1, 0.25));
    this.#dots = sequences
      .flatMap(({ series, marker, points, yaws }) => points.map((point, index) => ({ ...this.#seen(point), series, marker, index, yaw: yaws[index] })))
      .sort((a, b) => a.depth - b.depth);
    for (const dot of this.#dots) {
      this.#shape(dot, dot.marker, (dot.marker === MARKERS[0] ? 4.5 : 6) * (1 + (0.3 * dot.depth) / radius));
      context.fillStyle = yawColour(dot.yaw);
      context.fill();
    }
    const ringed = this.#dots.find(({ series, index }) => series === pointed.series && index === pointed.index);
    if (ringed) this.#ring(ringed, ink, 2);
    if (trail.length) {
      this.#line(trail, "#1a9c5c", 2, 0.6);
      this.#ring(this.#seen(trail.at(-1)), "#1a9c5c", 5);
    }
  }

  /** The first component runs to the right, the second up, and the third toward the viewer. */
  #seen([x, y, z]) {
    const { around, over } = this.#scene.view;
    const near = z * Math.cos(around) - x * Math.sin(around);
    return {
      x: this.#scale * (x * Math.cos(around) + z * Math.sin(around)),
      y: this.#scale * (near * Math.sin(over) - y * Math.cos(over)),
      depth: near * Math.cos(over) + y * Math.sin(over),
    };
  }

  #dotAt(x, y) {
    const distance = (dot) => Math.hypot(dot.x + this.canvas.clientWidth / 2 - x, dot.y + this.canvas.clientHeight / 2 - y);
    return this.#dots.filter((dot) => distance(dot) < REACH_PIXELS).sort((a, b) => distance(a) - distance(b))[0];
  }

  #drawAxes(radius, ink) {
    Object.assign(this.#context, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: ink });
    for (const axis of [0, 1, 2]) {
      const at = (share) => [0, 1, 2].map((each) => (each === axis ? share * radius : 0));
      this.#line([at(-0.9), at(0.9)], ink, 1, 0.2);
      const { x, y } = this.#seen(at(0.99));
      this.#context.fillText(`PC ${axis + 1}`, x, y);
    }
  }

  #line(points, colour, width, opacity = 1) {
    const context = Object.assign(this.#context, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity, lineJoin: "round" });
    context.beginPath();
    points.map((point) => this.#seen(point)).forEach(({ x, y }) => context.lineTo(x, y));
    context.stroke();
    context.globalAlpha = 1;
  }

  #shape({ x, y }, { corners, turn }, size) {
    this.#context.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = turn + (2 * Math.PI * corner) / corners;
      this.#context.lineTo(x + size * Math.cos(angle), y + size * Math.sin(angle));
    }
    this.#context.closePath();
  }

  #ring(centre, colour, width) {
    this.#shape(centre, MARKERS[0], 9);
    Object.assign(this.#context, { strokeStyle: colour, lineWidth: width }).stroke();
  }
}
