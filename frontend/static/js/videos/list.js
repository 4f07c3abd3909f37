// The page that takes uploads and shows the videos.

import { api, isFinished, sleep } from "../api.js";
import { reportingErrors } from "../dialogs.js";
import { byId, el, emptyState, fill, icon, iconButton } from "../dom.js";
import { dropZone } from "../drop-zone.js";
import { fileSize, plural, timeElement } from "../format.js";
import { PagedList } from "../paged-list.js";
import { actionsOf, jobStatus, lengthOf, pathOf, trackPicture } from "./jobs.js";
import { Uploads } from "./uploads.js";

const FACES_SHOWN = 4;

const container = byId("videos");
const search = byId("search");
const isOperator = "operator" in container.dataset;
const unfinished = new Map(); // From a video's id to the function that updates its tile.

function whoAppears({ people }) {
  if (!people.length) return el("small", { class: "muted" }, "No one was named");
  const names = people.map(({ name }, index) => [index > 0 && ", ", el("bdi", {}, name)]);
  return el("small", { class: "truncate", title: people.map(({ name }) => name).join(", ") }, names);
}

function poster(video) {
  const more = video.people.length - FACES_SHOWN;
  return [
    el("img", { src: `${pathOf(video)}/poster.jpg`, alt: "", loading: "lazy" }),
    el("span", { class: "faces" },
      video.people.slice(0, FACES_SHOWN).map(({ track }) => trackPicture(video, track)),
      more > 0 && el("span", { class: "avatar" }, `+${more}`),
    ),
    video.duration > 0 && el("span", { class: "length numeric" }, icon("play"), lengthOf(video)),
  ];
}

function tile(first) {
  const picture = el("div", { class: "poster" });
  const status = el("div", { class: "stack tight" });
  const actions = el("div", { class: "row" });
  const link = el("a", { class: "truncate", href: `/videos/${first.id}/`, title: first.name }, el("bdi", {}, first.name));
  const facts = el("small", { class: "muted truncate" }, timeElement(first.uploaded_at), ` · ${fileSize(first.size)}`);
  const reload = () => list.reload();
  let wasFinished;

  function show(video) {
    const warning = video.warning && el("small", { class: "notice warning" }, video.warning);
    fill(status, video.status === "done" ? [whoAppears(video), warning] : jobStatus(video, "Analyzing"));
    // The rest stays while it applies, so that a click or the keyboard's focus is not lost.
    if (wasFinished === isFinished(video)) return;
    wasFinished = isFinished(video);
    if (wasFinished) unfinished.delete(video.id);
    else unfinished.set(video.id, show);
    fill(picture, poster(video));
    const offered = isOperator ? actionsOf(video, { onChanged: reload, onDeleted: reload }) : [];
    fill(actions, offered.map(([name, label, act]) => iconButton(name, `${label} ${video.name}`, reportingErrors(act))));
  }

  show(first);
  const heading = el("div", { class: "row" }, el("div", { class: "what grow" }, link, facts), actions);
  return el("li", { class: "card flush video-tile" }, picture, el("div", { class: "card-body stack tight" }, heading, status));
}

function empty({ q }) {
  if (q) return emptyState({ icon: "search", title: "No video matches", text: "Try a part of a file’s name or a person’s." });
  const text = isOperator ? "Add one above. People who are enrolled will be named in it." : "An operator can upload one.";
  return emptyState({ icon: "video", title: "No videos yet", text });
}

const list = new PagedList({
  container,
  path: "/api/videos",
  search,
  pageSize: 24,
  render: tile,
  empty,
  onLoad({ items, count }) {
    for (const id of unfinished.keys()) if (!items.some((video) => video.id === id)) unfinished.delete(id);
    fill(byId("count"), count > 0 && plural(count, "video"));
    byId("finding").hidden = !count && !search.value;
  },
});

if (isOperator) {
  const zone = byId("drop-zone");
  const showNewest = () => list.filter({ q: (search.value = "") });
  const uploads = new Uploads(byId("uploads"), Number(zone.dataset.maxBytes), showNewest);
  dropZone(zone, (files) => files.forEach(({ file }) => uploads.add(file)));
}

/** One request for all the tiles, since each takes CPU time from the analysis. */
async function followUnfinished() {
  for (;;) {
    await sleep(1000);
    const asked = new Map(unfinished);
    if (!asked.size || document.hidden) continue;
    const query = new URLSearchParams([...asked.keys()].map((id) => ["id", id]));
    const page = await api.get(`/api/videos?${query}`).catch(() => null);
    // A tile that was drawn afresh meanwhile is newer than this answer.
    for (const video of page?.items ?? []) if (unfinished.get(video.id) === asked.get(video.id)) asked.get(video.id)(video);
    if (page && page.items.length < asked.size) list.reload();
  }
}

followUnfinished();
