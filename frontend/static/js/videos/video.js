// A video's page: its analysis while that runs, and then its results.

import { api, isFinished, poll } from "../api.js";
import { reportingErrors, toast } from "../dialogs.js";
import { button, byId, el, emptyState, errorState, fill, iconButton } from "../dom.js";
import { PagedList } from "../paged-list.js";
import { actionsOf, factsOf, jobStatus, pathOf } from "./jobs.js";
import { Player } from "./player.js";
import { lane, trackLine } from "./timeline.js";

const page = byId("video").dataset;
const path = pathOf(page);
const isOperator = "operator" in page;

/** Show a job in `place` until it ends. Resolves to whether it is done; a failure stays on show. */
async function follow(place, doing, jobOf, cancel) {
  const status = el("div", { class: "grow" });
  const stop = isOperator && cancel && iconButton("close", `Cancel: ${doing}`, reportingErrors(cancel));
  fill(place, el("div", { class: "row" }, status, stop)).hidden = false;
  const current = (video) => jobOf(video) ?? { status: "cancelled" };
  const show = (video) => fill(status, jobStatus(current(video), doing, `${doing} starts when the videos ahead are done.`));
  const job = current(await poll(path, show, { until: (video) => isFinished(current(video)), interval: 500 }));
  fill(place, status).hidden = job.status !== "failed";
  return job.status === "done";
}

/** The copy's address once it has been made, or null. */
async function copy(kind, place, doing, cancellable) {
  const url = `${path}/copies/${kind}`;
  const job = await api.post(url);
  const cancel = cancellable && (() => api.delete(url));
  return job.status === "done" || (await follow(place, doing, (video) => video.copies[kind], cancel)) ? url : null;
}

async function play(video, player) {
  const hasCopy = video.copies[player.playableKind]?.status === "done";
  if (video.browser_type && !hasCopy) await player.playUntilItFails(`${path}/original`);
  const url = await copy(player.playableKind, byId("preparing"), "Making a copy that this browser can play");
  if (!url) return;
  await player.playUntilItFails(url);
  fill(byId("preparing"), "The video cannot be played just now. Reload the page to try again.").hidden = false;
}

/** Wrap a button's action, so that it is not started twice. */
const oneAtATime = (control, action) =>
  reportingErrors(async () => {
    control.disabled = true;
    await action().finally(() => (control.disabled = false));
  });

function offerNaming(video, onNamed) {
  const control = byId("name-again");
  const watch = async () => {
    if (!(await follow(byId("naming"), "Naming", (video) => video.naming, () => api.post(`${path}/naming/cancel`)))) return;
    onNamed();
    toast("The names are up to date.");
  };
  control.onclick = oneAtATime(control, () => api.post(`${path}/naming`).then(watch));
  if (video.naming && !isFinished(video.naming)) oneAtATime(control, watch)();
}

function offerAnnotated(video) {
  const control = byId("annotated");
  control.onclick = oneAtATime(control, async () => {
    const href = await copy("annotated.mp4", byId("annotating"), "Drawing", true);
    if (href) el("a", { href, download: true }).click();
  });
  const earlier = video.copies["annotated.mp4"];
  if (earlier && !isFinished(earlier)) control.click();
}

function showResults(video) {
  byId("waiting").hidden = true;
  byId("results").hidden = false;
  const player = new Player(video, (time) => byId("timeline").style.setProperty("--played", time / video.duration));
  const list = (id, render, pageSize, empty) =>
    new PagedList({
      container: byId(id),
      path: `${path}/${id}`,
      render: (item) => render(item, video, player),
      pageSize,
      empty: () => emptyState({ icon: "face", kind: "compact", ...empty }),
    });
  const lists = [
    list("timeline", lane, 30, { title: "No faces were found", text: "They may be too small, too dark or turned away." }),
    list("tracks", trackLine, 8, { title: "No tracks" }),
  ];
  offerAnnotated(video);
  if (isOperator) {
    offerNaming(video, () => {
      lists.forEach((each) => each.reload());
      player.namesChanged();
    });
  }
  reportingErrors(play)(video, player);
}

function showHeader(video) {
  byId("facts").textContent = [factsOf(video), video.engine && `${video.engine} engine`].filter(Boolean).join(" · ");
  byId("warning").textContent = video.warning;
  if (!isOperator) return;
  const offered = actionsOf(video, { onChanged: () => location.reload(), onDeleted: () => location.assign("/videos/") });
  fill(byId("actions"), offered.map(([icon, label, act]) => button(label, reportingErrors(act), { icon, kind: icon === "trash" ? "danger" : "" })));
}

try {
  let video = await api.get(path);
  showHeader(video);
  if (video.status !== "done") {
    await follow(byId("pending"), "Analyzing", (latest) => (video = latest));
    byId("pending").hidden = false;
    showHeader(video);
  }
  if (video.status === "done") showResults(video);
} catch (error) {
  fill(byId("pending"), errorState(error, () => location.reload())).hidden = false;
  byId("waiting").hidden = false;
}
