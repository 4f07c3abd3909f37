// The dashboard's lists of who is present, and of arrivals and departures.

import { api } from "../api.js";
import { byId, el, fill, icon } from "../dom.js";
import { timeElement } from "../format.js";
import { personColour } from "../overlay.js";
import { cameraName, nameOf, timeOfDay } from "./sightings.js";
import { openTrack } from "./track-dialog.js";

const FEED_LENGTH = 12;
const MOST_KEPT = 200;

let sightings = new Map();
let eventsWhileLoading = null;

export function noteSighting(sighting) {
  eventsWhileLoading?.push(sighting);
  sightings.set(sighting.id, sighting);
  const ended = [...sightings.values()].filter(({ present }) => !present);
  for (const { id } of newestFirst(ended, "last_seen").slice(MOST_KEPT)) sightings.delete(id);
  render();
}

/** Events tell of changes. This starts afresh, for when some were missed or a person was erased. */
export async function loadSightings() {
  const events = (eventsWhileLoading = []);
  const queries = [{ limit: FEED_LENGTH }, { present: true, limit: 500 }];
  const pages = await Promise.all(queries.map((query) => api.get("/api/sightings", query)));
  if (events !== eventsWhileLoading) return;
  eventsWhileLoading = null;
  sightings = new Map([...pages.flatMap(({ items }) => items), ...events].map((sighting) => [sighting.id, sighting]));
  render();
}

const newestFirst = (items, key) => items.toSorted((a, b) => new Date(b[key]) - new Date(a[key]));

function render() {
  const all = newestFirst([...sightings.values()], "first_seen");
  const present = all.filter((sighting) => sighting.present).sort((a, b) => !a.person_id - !b.person_id);
  const moves = all.flatMap((sighting) => [
    ...(sighting.present ? [] : [{ sighting, time: sighting.last_seen, hasLeft: true }]),
    { sighting, time: sighting.first_seen },
  ]);
  byId("present-count").textContent = present.length;
  show(byId("present"), present.map(presentRow), "Nobody is in view");
  show(byId("feed"), newestFirst(moves, "time").slice(0, FEED_LENGTH).map(feedRow), "Nobody has been seen yet");
}

/** Rows that have not changed stay, with their loaded picture and their focus. */
function show(list, rows, emptyText) {
  const old = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const kept = rows.map(([key, make]) => old.get(key) ?? make());
  rows.forEach(([key], index) => (kept[index].dataset.key = key));
  if (!rows.length) fill(list, el("li", { class: "muted" }, emptyText));
  else if (kept.length !== old.size || kept.some((row, index) => row !== list.children[index])) fill(list, kept);
}

const picture = ({ thumbnail }, kind) => el("img", { class: kind, src: thumbnail, alt: "", loading: "lazy" });

function presentRow(sighting) {
  const { id, name, person_id, camera_id, camera_name, track, first_seen } = sighting;
  const make = () =>
    el(
      "li",
      { style: { "--person": person_id ? personColour(person_id) : "var(--border)" } },
      el(
        "button",
        { type: "button", title: `Open track ${track}`, disabled: !camera_id, onclick: () => openTrack({ id: camera_id, name: camera_name }, track) },
        picture(sighting, "thumbnail"),
        el("strong", { class: "truncate" }, nameOf(sighting)),
        el("span", { class: "small muted truncate" }, cameraName(sighting)),
        el("span", { class: "small muted truncate" }, "since ", timeElement(first_seen, timeOfDay)),
      ),
    );
  return [JSON.stringify([id, person_id, name, camera_name]), make];
}

function feedRow({ sighting, time, hasLeft }) {
  const { id, name, person_id, camera_name } = sighting;
  const who = el(person_id ? "a" : "strong", { class: "truncate", href: person_id && `/people/${person_id}/` }, nameOf(sighting));
  const make = () =>
    el(
      "li",
      { class: hasLeft ? "left" : "arrived" },
      picture(sighting, "avatar"),
      el(
        "div",
        { class: "grow" },
        el("div", { class: "move" }, who, hasLeft ? " left" : " arrived"),
        el("div", { class: "small muted truncate" }, timeElement(time, timeOfDay), ` · ${cameraName(sighting)}`),
      ),
      icon(hasLeft ? "leave" : "arrive"),
    );
  return [JSON.stringify([id, person_id, name, camera_name, hasLeft]), make];
}
