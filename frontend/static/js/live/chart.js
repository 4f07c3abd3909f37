// A small line chart over the last seconds.

import { el, svg } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 150, 42, 8, 8, 22];

/** `lines` is `[{label, colour, points: [[time, value]]}]`; `ticks` also set the range of values. */
export function lineChart({ title, lines, ticks, format }) {
  const times = lines.flatMap(({ points }) => points.map(([time]) => time));
  const end = Math.max(...times);
  const span = Math.max(end - Math.min(...times), 5);
  const [low, high] = [ticks[0], ticks.at(-1)];
  const x = (time) => WIDTH - RIGHT - ((end - time) / span) * (WIDTH - LEFT - RIGHT);
  const y = (value) => TOP + ((high - Math.min(Math.max(value, low), high)) / (high - low)) * (HEIGHT - TOP - BOTTOM);

  const grid = ticks.map((tick) => [
    svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(tick), y2: y(tick) }),
    svg("text", { x: LEFT - 6, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
  ]);
  const curves = lines.map(({ colour, points }) =>
    svg("polyline", { style: { stroke: colour }, points: points.map(([time, value]) => `${x(time)},${y(value)}`).join(" ") }),
  );
  const legend = lines.map(({ label, colour, points }) =>
    el("span", { class: "key small numeric", style: { "--key": colour } }, `${label} ${format(points.at(-1)[1])}`),
  );
  return el(
    "figure",
    { class: "chart stack tight" },
    el("figcaption", {}, el("h3", {}, title)),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
      grid,
      svg("text", { x: LEFT, y: HEIGHT - 4 }, `${Math.round(span)} s ago`),
      svg("text", { x: WIDTH - RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, "now"),
      curves,
    ),
    el("div", { class: "row" }, legend),
  );
}
