// How a job and a video's actions look, on the list and on the video's own page.

import { api } from "../api.js";
import { openDialog } from "../dialogs.js";
import { badge, el } from "../dom.js";
import { clock, duration, fileSize, percent } from "../format.js";

const ENDINGS = { done: ["Done", "success"], failed: ["Failed", "error"], cancelled: ["Cancelled", ""] };

export const pathOf = (video) => `/api/videos/${video.id}`;

export const trackPicture = (video, track) =>
  el("img", { class: "avatar", src: `${pathOf(video)}/tracks/${track}/thumbnail.jpg`, alt: "", loading: "lazy" });

/** `doing` names the work while it runs. */
export function jobStatus({ status, progress, seconds_left: left, error }, doing, waiting = "Waiting for its turn") {
  const line = (label, text) => el("div", {}, label, text && el("span", { class: "small muted numeric" }, text));
  if (status === "queued") return el("div", { class: "job" }, line(badge("Queued"), waiting));
  if (status !== "running") return el("div", { class: "job" }, line(badge(...ENDINGS[status]), error));
  const text = percent(progress) + (left === null ? "" : ` · ${duration(Math.max(left, 1))} left`);
  return el("div", { class: "job" }, line(badge(doing, "info"), text), el("progress", { value: progress, "aria-label": doing }));
}

export const lengthOf = (video) => clock(Math.max(video.duration, 1));

export const factsOf = (video) =>
  [video.duration && lengthOf(video), `${video.width} × ${video.height}`, fileSize(video.size)].filter(Boolean).join(" · ");

/** What can be done with the video now, as [icon, label, action]. */
export function actionsOf(video, { onChanged, onDeleted }) {
  const post = (action) => () => api.post(`${pathOf(video)}/${action}`).finally(onChanged);
  async function remove() {
    const body = "The file, its results and its copies are deleted for good.";
    const onSubmit = () => api.delete(pathOf(video));
    if (await openDialog({ title: `Delete ${video.name}?`, body, submit: "Delete", danger: true, onSubmit })) onDeleted();
  }
  return [
    ["queued", "running"].includes(video.status) && ["close", "Cancel", post("cancel")],
    ["failed", "cancelled"].includes(video.status) && ["retry", "Retry", post("retry")],
    ["trash", "Delete", remove],
  ].filter(Boolean);
}
