// The page that takes uploads and lists the videos.

import { isFinished, poll } from "../api.js";
import { reportingErrors } from "../dialogs.js";
import { byId, el, emptyState, fill, iconButton } from "../dom.js";
import { dropZone } from "../drop-zone.js";
import { timeElement } from "../format.js";
import { PagedList } from "../paged-list.js";
import { actionsOf, factsOf, jobStatus, pathOf } from "./jobs.js";
import { Uploads } from "./uploads.js";

const container = byId("videos");
const isOperator = "operator" in container.dataset;

/** A line that follows its video until the analysis ends, or the line leaves the page. */
function videoLine(first) {
  const facts = el("small", { class: "muted" });
  const status = el("div", { class: "job" });
  const actions = el("div", { class: "row" });
  const link = el("a", { class: "truncate", href: `/videos/${first.id}/` }, el("bdi", {}, first.name));
  const line = el("li", {}, el("div", { class: "what" }, link, facts), status, actions);
  const reload = () => list.reload();
  let shown;

  function show(video) {
    fill(facts, factsOf(video), " · ", timeElement(video.uploaded_at));
    fill(status, jobStatus({ ...video, error: video.error || video.warning }, "Analyzing"));
    // Buttons stay while they apply, so that a click or the keyboard's focus is not lost.
    if (!isOperator || shown === isFinished(video)) return;
    shown = isFinished(video);
    const offered = actionsOf(video, { onChanged: reload, onDeleted: reload });
    fill(actions, offered.map(([name, label, act]) => iconButton(name, `${label} ${video.name}`, reportingErrors(act))));
  }

  show(first);
  if (!isFinished(first)) {
    poll(pathOf(first), show, { until: (video) => isFinished(video) || !line.isConnected }).catch(reload);
  }
  return line;
}

const list = new PagedList({
  container,
  path: "/api/videos",
  pageSize: 20,
  render: videoLine,
  empty: () =>
    emptyState({
      icon: "video",
      title: "No videos yet",
      text: isOperator ? "Add one above. People who are enrolled will be named in it." : "An operator can upload one.",
    }),
});

if (isOperator) {
  const zone = byId("drop-zone");
  const uploads = new Uploads(byId("uploads"), Number(zone.dataset.maxBytes), () => list.filter({}));
  dropZone(zone, (files) => files.forEach(({ file }) => uploads.add(file)));
}
