// The dashboard's lists of who is present, and of arrivals and departures.

import { api } from "../api.js";
import { byId, el, emptyState, fill, icon, iconButton } from "../dom.js";
import { timeElement } from "../format.js";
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
  const present = all.filter((sighting) => sighting.present);
  const moves = all.flatMap((sighting) => [
    ...(sighting.present ? [] : [{ sighting, time: sighting.last_seen, hasLeft: true }]),
    { sighting, time: sighting.first_seen },
  ]);
  byId("present-count").textContent = present.length;
  show(byId("present"), present.map(presentRow), "people", "Nobody is in view");
  show(byId("feed"), newestFirst(moves, "time").slice(0, FEED_LENGTH).map(feedRow), "history", "Nobody has been seen yet");
}

/** Rows that have not changed stay, with their loaded picture and their focus. */
function show(list, rows, emptyIcon, title) {
  const old = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const kept = rows.map(([key, make]) => old.get(key) ?? make());
  rows.forEach(([key], index) => (kept[index].dataset.key = key));
  if (!rows.length) fill(list, el("li", {}, emptyState({ icon: emptyIcon, title, kind: "compact grow" })));
  else if (kept.length !== old.size || kept.some((row, index) => row !== list.children[index])) fill(list, kept);
}

const twoLines = (first, ...second) =>
  el("div", { class: "grow" }, el("div", { class: "truncate" }, first), el("div", { class: "small muted truncate" }, second));

function presentRow(sighting) {
  const { id, name, person_id, camera_id, camera_name, track, first_seen, thumbnail } = sighting;
  const who = person_id ? el("a", { href: `/people/${person_id}/` }, name) : nameOf(sighting);
  const make = () =>
    el(
      "li",
      {},
      el("img", { class: "avatar", src: thumbnail, alt: "" }),
      twoLines(el("strong", {}, who), `${cameraName(sighting)} · since `, timeElement(first_seen, timeOfDay)),
      camera_id && iconButton("pose", `Open track ${track}`, () => openTrack({ id: camera_id, name: camera_name }, track)),
    );
  return [JSON.stringify([id, person_id, name, camera_name]), make];
}

function feedRow({ sighting, time, hasLeft }) {
  const what = [el("strong", {}, nameOf(sighting)), hasLeft ? " left" : " arrived"];
  const make = () =>
    el("li", { class: hasLeft ? "left" : "arrived" }, icon(hasLeft ? "leave" : "arrive"), twoLines(what, `${cameraName(sighting)} · `, timeElement(time, timeOfDay)));
  return [JSON.stringify([sighting.id, sighting.name, sighting.camera_name, hasLeft]), make];
}
