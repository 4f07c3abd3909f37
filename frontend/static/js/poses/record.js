import { api, poll, upload } from "../api.js";
import { byId, el, errorState, fill } from "../dom.js";
import { ownerPicker } from "./adding.js";
import { yawColour } from "./angles.js";
import { Guide } from "./guide.js";
import { followWebcam } from "./live-face.js";

const LONGEST_MS = 45_000;
const STEP = 15;
const READY = "Press Start, and follow the prompts";

const [video, form, gauge, start, finish] = ["video", "form", "gauge", "start", "finish"].map(byId);
const cells = Array.from({ length: 13 }, (_, index) => el("span", { style: { "--colour": yawColour(index * STEP - 90) } }));
let recording = null;
let isBusy = false;

function prompt(text) {
  if (byId("prompt").textContent !== text) byId("prompt").textContent = text;
}

function onFace(face) {
  const yaw = face?.yaws[0];
  const cell = cells[Math.round((yaw + 90) / STEP)];
  cells.forEach((each) => each.classList.toggle("now", each === cell));
  start.disabled = isBusy;
  if (!isBusy) prompt(face ? READY : "Move your face into view");
  if (recording?.recorder.state !== "recording") return;
  cell?.classList.add("seen");
  gauge.ariaValueNow = Math.min(STEP * gauge.querySelectorAll(".seen").length, 180);
  recording.guide.saw(yaw);
  if (recording.guide.prompt) prompt(recording.guide.prompt);
  else recording.recorder.stop();
}

/** Resolves to the video, when the guide, the user or the clock ends it. */
function record() {
  const recorder = new MediaRecorder(video.srcObject, { videoBitsPerSecond: 2_500_000 });
  recording = { recorder, guide: new Guide() };
  cells.forEach((cell) => cell.classList.remove("seen"));
  const timer = setTimeout(() => recorder.stop(), LONGEST_MS);
  recorder.start();
  [start.hidden, finish.hidden] = [true, false];
  finish.focus();
  return new Promise((resolve) => {
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(timer);
      [start.hidden, finish.hidden] = [false, true];
      resolve(data);
    };
  });
}

async function addSequence(fields) {
  const file = await record();
  prompt("Reading the turn…");
  const path = `/api/pose/sequences/${(await upload("/api/pose/sequences", { ...fields, file })).id}`;
  const sequence = await poll(path, () => {}, { interval: 300 });
  if (sequence.status === "done") return sequence;
  await api.delete(path);
  throw new Error(sequence.error);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  isBusy = start.disabled = true;
  fill(byId("problem"));
  try {
    const sequence = await addSequence(Object.fromEntries(new FormData(form)));
    const space = await api.post("/api/pose/eigenspaces", { sequences: [sequence.id] });
    location.assign(`/pose/${space.id}/`);
  } catch (error) {
    byId("problem").textContent = error.message;
    isBusy = false;
  }
});

async function watch() {
  [byId("stage").hidden, byId("camera-problem").hidden] = [false, true];
  try {
    await followWebcam("generic", onFace, new AbortController().signal, video);
  } catch (error) {
    start.disabled = byId("stage").hidden = true;
    fill(byId("camera-problem"), errorState(error, watch)).hidden = false;
  }
}

fill(gauge, cells);
fill(byId("who"), ownerPicker());
finish.addEventListener("click", () => recording.recorder.stop());
watch();
