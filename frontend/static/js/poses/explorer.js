import { api, poll } from "../api.js";
import { reportingErrors } from "../dialogs.js";
import { byId, el, emptyState, errorState, fill, iconButton, loadingState } from "../dom.js";
import { jobStatus } from "../videos/jobs.js";
import { yawColour } from "./angles.js";
import { followCamera, followWebcam } from "./live-face.js";
import { Panel } from "./panel.js";
import { MARKERS } from "./plot.js";

const SAMPLES = {
  london: "London set, mean of five views",
  level: "The generic mean sequence",
  up: "The same, chin 30° up",
  down: "The same, chin 30° down",
  fan: "A desk fan, which is no face",
};
const TRAIL_LENGTH = 12;
const LISTED = { limit: 200 };

const [spaceChoice, projectionChoice, sourceChoice] = ["space", "projected", "source"].map(byId);
const space = spaceChoice.dataset.key;
const path = `/api/pose/eigenspaces/${space}`;
const scene = { view: { around: -0.45, over: 0.3 }, shown: [], pointed: null, trail: [] };
let panels = [];
let following = null;

const option = (value, text) => el("option", { value }, text);

function update(changes) {
  Object.assign(scene, changes);
  panels.forEach((panel) => panel.draw(scene));
}

const handlers = {
  onTurn: (around, over) => update({ view: { around: scene.view.around + around, over: scene.view.over + over } }),
  onPoint: ({ series = scene.pointed.series, index }) => update({ pointed: { series, index } }),
};

/** The first is the eigenspace's own sequence. The last one's most frontal face is marked. */
function show(shown) {
  const series = shown.at(-1);
  const turns = series.yaws.map(Math.abs);
  update({ shown, pointed: { series, index: turns.indexOf(Math.min(...turns)) } });
  const entry = (other) =>
    el("li", {}, other.marker.symbol, el("bdi", {}, other.title), iconButton("close", `Remove ${other.title}`, () => show(shown.filter((each) => each !== other))));
  fill(byId("legend"), shown.slice(1).map(entry));
}

async function project() {
  const { value: key, text: title } = projectionChoice.selectedOptions[0];
  projectionChoice.value = "";
  if (!key) return;
  const projection = await api.get(`${path}/projections/${key}`);
  // When the shapes run out, the oldest gives way.
  const kept = scene.shown.slice(1).filter((each) => each.key !== key).slice(2 - MARKERS.length);
  const marker = MARKERS.slice(1).find((each) => !kept.some((other) => other.marker === each));
  show([scene.shown[0], ...kept, { ...projection, key, title, marker }]);
}

async function followSource() {
  following?.abort();
  const { signal } = (following = new AbortController());
  const say = (text) => fill(byId("live-problem"), text);
  const onFace = (face) => {
    byId("live-state").textContent = face ? "Live" : "Live: no face in view";
    update({ trail: face ? [...scene.trail, face].slice(-TRAIL_LENGTH) : [] });
  };
  const source = sourceChoice.value;
  say(null);
  update({ trail: [] });
  Object.assign(byId("live-state"), { hidden: !source, textContent: "Waiting for the camera" });
  try {
    if (source) await (source === "webcam" ? followWebcam(space, onFace, signal) : followCamera(space, source, onFace, signal));
  } catch (error) {
    if (signal.aborted) return;
    sourceChoice.value = "";
    followSource();
    say(error.message);
  }
}

async function listChoices() {
  const lists = ["pose/eigenspaces", "pose/sequences", "cameras"].map((kind) => api.get(`/api/${kind}`, LISTED));
  const [spaces, sequences, cameras] = (await Promise.all(lists)).map(({ items }) => items);
  const isDone = ({ status }) => status === "done";
  spaceChoice.append(...spaces.filter((each) => isDone(each) && `${each.id}` !== space).map(spaceOption));
  sourceChoice.append(...cameras.map(({ id, name }) => option(id, name)));
  const own = sequences.filter(isDone).map(({ id, name }) => option(id, `${name}, sequence ${id}`));
  fill(projectionChoice,
    option("", "Choose…"),
    own.length > 0 && el("optgroup", { label: "Recorded here" }, own),
    el("optgroup", { label: "Samples" }, Object.entries(SAMPLES).map((sample) => option(...sample))),
  );
}

const spaceOption = ({ id, title }) => option(id, `${title}, eigenspace ${id}`);

/** Whether a user's eigenspace is there to be shown, once its build has ended. */
async function isBuilt() {
  const job = await poll(path, (job) => {
    if (spaceChoice.value !== space) spaceChoice.append(Object.assign(spaceOption(job), { selected: true }));
    fill(byId("state"), el("div", { class: "card narrow", role: "status" }, jobStatus(job, "Building")));
  }, { interval: 300 });
  if (job.status === "done") return true;
  const action = el("a", { class: "button", href: "/pose/library/" }, "Go to the eigenspaces");
  fill(byId("state"), emptyState({ icon: "alert", title: "This eigenspace was not built", text: job.error || "Its build was cancelled.", action }));
  return false;
}

async function load() {
  fill(byId("state"), loadingState());
  try {
    if (space !== "generic" && !(await isBuilt())) return;
    const figures = await api.get(`${path}/figures`);
    panels = Object.entries(figures.spaces).map(([representation, manifold]) => new Panel(representation, manifold, handlers));
    fill(byId("panels"), panels.map(({ element }) => element));
    byId("state").hidden = true;
    document.querySelectorAll("[data-needs-figures]").forEach((node) => (node.hidden = false));
    show([{ ...figures, marker: MARKERS[0] }]);
  } catch (error) {
    fill(byId("state"), errorState(error, load));
  }
}

byId("scale").style.background = `linear-gradient(90deg, ${[-90, -45, 0, 45, 90].map(yawColour)})`;
spaceChoice.addEventListener("change", () => location.assign(spaceChoice.value === "generic" ? "/pose/" : `/pose/${spaceChoice.value}/`));
projectionChoice.addEventListener("change", reportingErrors(project));
sourceChoice.addEventListener("change", followSource);
reportingErrors(listChoices)();
load();
