import { api, isFinished, poll, sleep } from "../api.js";
import { openDialog, reportingErrors, toast } from "../dialogs.js";
import { byId, el, emptyState, fill, iconButton } from "../dom.js";
import { plural, timeElement } from "../format.js";
import { PagedList } from "../paged-list.js";
import { jobStatus } from "../videos/jobs.js";
import { askForTrack, askForUpload, askToBuild } from "./adding.js";
import { degrees } from "./angles.js";

const KINDS = { intensity: "Intensity", gabor: "Gabor" };
const { operator, maxBytes, maxMinutes } = byId("library").dataset;
const canOperate = operator !== undefined;
const personId = new URLSearchParams(location.search).get("person_id");
const ticked = new Set();

/** A row that follows its own job, so that the other rows keep their focus meanwhile. */
function jobRow(job, path, contents) {
  const row = el("li", {}, contents(job));
  const gone = new AbortController();
  function redraw(fresh) {
    if (!row.isConnected) gone.abort();
    else if (fresh.status !== job.status) fill(row, contents(fresh));
    else row.querySelector(".job").replaceWith(jobStatus(fresh, "Working"));
    job = fresh;
  }
  if (!isFinished(job)) sleep(300).then(() => poll(path, redraw, { interval: 500, signal: gone.signal })).catch(() => row.remove());
  return row;
}

const deleteButton = (what, path, body, onDeleted) =>
  iconButton("trash", `Delete ${what}`, async () => {
    if (!(await openDialog({ title: `Delete ${what}?`, body, submit: "Delete", danger: true, onSubmit: () => api.delete(path) }))) return;
    onDeleted?.();
    sequences.reload();
    spaces.reload();
  });

function sequenceRow(first) {
  const [{ id }, path] = [first, `/api/pose/sequences/${first.id}`];
  const what = `sequence ${id}`;
  const onchange = ({ target }) => (target.checked ? ticked.add(id) : ticked.delete(id));
  const cancel = reportingErrors(() => api.delete(path).then(() => sequences.reload()));
  return jobRow(first, path, (sequence) => {
    const isDone = sequence.status === "done";
    const facts = isDone && ` · ${plural(sequence.frames, "frame")} · ${degrees(sequence.min_yaw)} to ${degrees(sequence.max_yaw)}`;
    const about = el("span", { class: "what" },
      el("strong", { class: "truncate", dir: "auto" }, sequence.name),
      el("small", { class: "muted" }, `Sequence ${id} · `, timeElement(sequence.added_at), facts),
    );
    const consequence = "Eigenspaces that use it are built again without it, or deleted if it is their only one.";
    return [
      canOperate ? el("label", { class: "check" }, el("input", { type: "checkbox", value: id, disabled: !isDone, checked: ticked.has(id), onchange }), about) : about,
      isDone ? el("img", { class: "strip", src: `${path}/preview.jpg`, alt: "The head from one side to the other", loading: "lazy" }) : jobStatus(sequence, "Working"),
      canOperate && el("div", { class: "row" }, isFinished(sequence) ? deleteButton(what, path, consequence, () => ticked.delete(id)) : iconButton("stop", `Cancel ${what}`, cancel)),
    ];
  });
}

function spaceRow(first) {
  const [{ id }, path] = [first, `/api/pose/eigenspaces/${first.id}`];
  const what = `eigenspace ${id}`;
  const post = (action) => reportingErrors(() => api.post(`${path}/${action}`).finally(() => spaces.reload()));
  return jobRow(first, path, (space) => [
    el("div", { class: "what" },
      el("strong", { class: "truncate", dir: "auto" }, space.title),
      el("small", { class: "muted" }, `Eigenspace ${id} · `, timeElement(space.added_at), ` · ${space.representations.map((each) => KINDS[each]).join(" and ")}`),
    ),
    space.status !== "done" && jobStatus(space, "Working"),
    el("div", { class: "row" },
      space.status === "done" && el("a", { class: "button small", href: `/pose/${id}/`, "aria-label": `Explore ${what}` }, "Explore"),
      canOperate && [
        !isFinished(space) && iconButton("stop", `Cancel ${what}`, post("cancel")),
        ["failed", "cancelled"].includes(space.status) && iconButton("retry", `Build ${what} again`, post("retry")),
        deleteButton(what, path, "Its sequences stay."),
      ],
    ),
  ]);
}

const sequences = new PagedList({
  container: byId("sequences"),
  path: "/api/pose/sequences",
  query: { person_id: personId },
  pageSize: 12,
  render: sequenceRow,
  empty: () => emptyState({ kind: "compact", icon: "pose", title: "No sequences yet", text: canOperate ? "Record a head turn, upload a video of one, or pick a track of an analyzed video." : "An operator can add them." }),
});

const spaces = new PagedList({
  container: byId("spaces"),
  path: "/api/pose/eigenspaces",
  pageSize: 12,
  render: spaceRow,
  empty: () => emptyState({ kind: "compact", icon: "pose", title: "No eigenspaces yet", text: "One is built from a sequence, or from the mean of several. The generic one is under Explore." }),
});

async function build() {
  const ready = [...byId("sequences").querySelectorAll("input:enabled")].map(({ value }) => Number(value));
  const chosen = !ticked.size && ready.length === 1 ? ready : [...ticked];
  if (!chosen.length) return toast(ready.length ? "Tick one or more sequences first." : "Add a sequence first.", "info");
  if (await askToBuild(chosen)) spaces.reload();
}

if (canOperate) {
  const adding = (ask) => reportingErrors(async () => (await ask()) && sequences.filter({}));
  byId("upload").addEventListener("click", adding(() => askForUpload({ maxBytes: Number(maxBytes), maxMinutes })));
  byId("pick").addEventListener("click", adding(askForTrack));
  byId("build").addEventListener("click", build);
}
