// A bar for each person that shows when they appear, and the list of tracks.

import { el, icon } from "../dom.js";
import { clock, duration, percent } from "../format.js";
import { personColour } from "../overlay.js";
import { pathOf, trackPicture } from "./jobs.js";

const noPicture = () => el("span", { class: "avatar" }, icon("person"));
const nameOf = ({ name }) => el("bdi", {}, name || "Unknown");

/** A click seeks to that moment. The arrow keys go from one appearance to the next. */
export function lane({ person_id: person, name, track, seconds, spans }, video, player) {
  const share = (time) => `${(100 * time) / video.duration}%`;
  const steps = {
    ArrowRight: () => spans.find(({ start }) => start > player.time),
    ArrowLeft: () => spans.findLast(({ start }) => start < player.time - 0.1),
    Enter: () => steps.ArrowRight() ?? spans[0],
    " ": () => steps.Enter(),
  };
  const bar = el(
    "div",
    {
      class: "lane-bar",
      role: "button",
      tabindex: 0,
      "aria-label": `Go to the next appearance of ${name || "an unknown face"}`,
      style: { "--colour": person ? personColour(person) : "var(--border-strong)" },
      onclick: (event) => player.seek(timeAt(event)),
      onpointermove: (event) => (bar.title = clock(timeAt(event))),
      onkeydown: (event) => {
        if (!(event.key in steps)) return;
        event.preventDefault();
        const span = steps[event.key]();
        if (span) player.seek(span.start);
      },
    },
    spans.map(({ start, end }) => el("span", { style: { left: share(start), width: share(end - start) } })),
  );
  const timeAt = ({ clientX }) => Math.max((clientX - bar.getBoundingClientRect().left) / bar.clientWidth, 0) * video.duration;
  const who = el(person ? "a" : "strong", { class: "truncate", href: person && `/people/${person}/` }, nameOf({ name }));
  const when = el("small", { class: "muted numeric" }, `from ${clock(spans[0].start)} · ${duration(Math.max(seconds, 1))} in all`);
  return el("li", { class: "lane" }, person ? trackPicture(video, track) : noPicture(), el("div", { class: "what" }, who, when), bar);
}

export function trackLine(track, video, player) {
  const picture = track.thumbnail ? trackPicture(video, track.track) : noPicture();
  const facts = [`#${track.track}`, `${clock(track.first_seen)}–${clock(track.last_seen)}`, track.name && percent(track.confidence)];
  const text = el(
    "span",
    { class: "grow" },
    el("strong", { class: "truncate" }, nameOf(track)),
    el("small", { class: "muted numeric" }, facts.filter(Boolean).join(" · ")),
  );
  const label = `Download the face sequence of track ${track.track}`;
  const href = `${pathOf(video)}/tracks/${track.track}/faces.zip`;
  return el(
    "li",
    {},
    el("button", { type: "button", class: "track", onclick: () => player.seek(track.first_seen) }, picture, text),
    el("a", { class: "button small icon-only quiet", href, download: true, title: label, "aria-label": label }, icon("download")),
  );
}
