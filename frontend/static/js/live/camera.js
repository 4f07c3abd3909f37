// The page that streams a webcam, for an operator or for a paired device.

import { reportingErrors } from "../dialogs.js";
import { badge, byId, el, fill, icon } from "../dom.js";
import { faceLabel, Overlay } from "../overlay.js";
import { listWebcams } from "../webcam.js";
import { pairDevice, rememberOwnCamera, removeCamera, renameCamera } from "./cameras.js";
import { capturesWhenHidden, now } from "./capture.js";
import { handedOverCamera, savedSettings, saveSettings, Streamer } from "./streamer.js";

const BADGES = {
  stopped: ["Stopped"],
  starting: ["Starting", "info"],
  live: ["Live", "success dot"],
  waiting: ["Waiting", "warning dot"],
  failed: ["Stopped", "error"],
};
const METER_MILLISECONDS = 2000;

const stage = byId("stage");
const cameraId = Number(stage.dataset.camera);
const isDevice = "device" in stage.dataset;
const video = stage.querySelector("video");
const overlay = new Overlay(stage.querySelector("canvas"));
const form = byId("settings");
const streamer = new Streamer(video, { onState, onAnswer });
let answers = [];
let isDrawing = false;

function onState(state, message) {
  fill(byId("state"), badge(...BADGES[state]));
  fill(byId("problem"), message).className = `notice ${state === "failed" ? "error" : "warning"}`;
  fill(byId("switch"), streamer.isRunning ? [icon("stop"), "Stop"] : [icon("play"), "Start streaming"]);
  byId("switch").classList.toggle("primary", !streamer.isRunning);
  byId("idle").hidden = streamer.isRunning;
  if (state === "live") return;
  overlay.clear();
  for (const id of ["rate", "delay", "faces"]) byId(id).textContent = "–";
}

async function onAnswer({ faces, jpeg, delay }) {
  showFigures(faces, delay);
  if (isDrawing || document.hidden) return;
  isDrawing = true;
  // The answered frame is drawn over the preview, so that a box never trails behind its face.
  const picture = await createImageBitmap(jpeg).finally(() => (isDrawing = false));
  const { width, height } = picture;
  const label = isDevice ? () => "" : faceLabel;
  if (streamer.state === "live") overlay.draw({ width, height, picture, faces, label, mirrored: form.mirrored.checked });
  picture.close();
}

function showFigures(faces, delay) {
  answers = [...answers.filter(({ at }) => now() - at < METER_MILLISECONDS), { at: now(), delay }];
  const seconds = (now() - answers[0].at) / 1000;
  const meanDelay = answers.reduce((sum, answer) => sum + answer.delay, 0) / answers.length;
  byId("rate").textContent = answers.length > 1 ? `${Math.round((answers.length - 1) / seconds)} fps` : "–";
  byId("delay").textContent = `${Math.round(meanDelay)} ms`;
  const names = faces.map(({ name }) => name || "Unknown").join(", ");
  byId("faces").textContent = isDevice ? faces.length : names || "Nobody";
}

async function start() {
  if (!isDevice) rememberOwnCamera(cameraId);
  await streamer.start(cameraId);
  await showSettings();
}

async function showSettings() {
  const { deviceId, size, rate, mirrored } = savedSettings();
  form.size.value = size;
  form.rate.value = rate;
  video.classList.toggle("mirrored", (form.mirrored.checked = mirrored));
  const webcams = (await listWebcams()).filter((webcam) => webcam.deviceId);
  const choices = [{ deviceId: "", label: "Default camera" }, ...webcams];
  fill(form.deviceId, choices.map((choice) => el("option", { value: choice.deviceId, selected: choice.deviceId === deviceId }, choice.label)));
}

form.addEventListener("change", ({ target }) => {
  const isMirror = target === form.mirrored;
  saveSettings({ [target.name]: isMirror ? target.checked : target.value });
  if (isMirror) video.classList.toggle("mirrored", target.checked);
  else if (streamer.isRunning) start();
});
byId("switch").addEventListener("click", () => (streamer.isRunning ? streamer.stop() : start()));
byId("keep-visible").hidden = capturesWhenHidden;

if (!isDevice) {
  const heading = document.querySelector("h1");
  const on = (id, action) => byId(id).addEventListener("click", reportingErrors(() => action({ id: cameraId, name: heading.textContent })));
  on("pair", pairDevice);
  on("rename", async (camera) => (heading.textContent = ((await renameCamera(camera)) ?? camera).name));
  on("remove", async (camera) => {
    if (!(await removeCamera(camera))) return;
    streamer.stop();
    location.assign("/cameras/");
  });
}

onState("stopped", "");
showSettings();
const isAskedToStart = new URLSearchParams(location.search).has("start");
if (handedOverCamera() === cameraId || isDevice || isAskedToStart) start();
history.replaceState(null, "", location.pathname);
