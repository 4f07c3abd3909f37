// The dashboard: the wall of cameras, who is there, and the trackers.

import { reportingErrors } from "../dialogs.js";
import { badge, byId, el, fill, icon } from "../dom.js";
import { percent } from "../format.js";
import { allCameras, ownCamera } from "./cameras.js";
import { loadSightings, noteSighting } from "./presence.js";
import { LastingSocket } from "./socket.js";
import { handedOverCamera, Streamer } from "./streamer.js";
import { Tile } from "./tile.js";

// Renamed cameras, corrections and the sightings of a dead tracker come with no event.
const REFRESH_MILLISECONDS = 10_000;

const canOperate = byId("own-camera") !== null;
const tiles = new Map();
let cameras = null;
let trackers = [];
let lastSituation = null;
let refreshedAt = 0;
let linkedCamera = Number(new URLSearchParams(location.search).get("camera"));

async function refresh() {
  refreshedAt = Date.now();
  [cameras] = await Promise.all([allCameras(), loadSightings()]);
  showWall();
}

function showWall() {
  if (!cameras) return;
  const loads = new Map(trackers.flatMap((tracker) => tracker.cameras.map((load) => [load.id, load])));
  for (const [id, tile] of tiles) {
    if (cameras.some((camera) => camera.id === id)) continue;
    tile.picture.close();
    tile.element.remove();
    tiles.delete(id);
  }
  for (const camera of cameras) (tiles.get(camera.id) ?? addTile(camera.id)).update(camera, loads.get(camera.id));
  byId("own-camera")?.classList.toggle("primary", !loads.size && !byId("enroll-yourself"));
  byId("loading").hidden = true;
  byId("no-cameras").hidden = cameras.length > 0;
  byId("wall").hidden = !cameras.length;
  if (linkedCamera) tiles.get(linkedCamera)?.enlarge(true);
  linkedCamera = null;
}

function addTile(id) {
  const tile = new Tile({ canOperate });
  tile.picture.showMotion(byId("motion").checked);
  byId("wall").append(tile.element);
  tiles.set(id, tile);
  return tile;
}

function showTrackers() {
  const row = ({ name, state, engine, device, cameras, rate, delay_ms, busy }) =>
    el(
      "tr",
      { class: "numeric" },
      el("td", { class: "wide-only" }, name, " ", state === "draining" && badge("Leaving", "warning")),
      [engine, device.toUpperCase(), cameras.length, `${Math.round(rate)} fps`, `${Math.round(delay_ms)} ms`].map((cell) => el("td", {}, cell)),
      el("td", { class: "wide-only" }, percent(busy)),
    );
  fill(byId("trackers"), trackers.map(row));
  byId("no-tracker").hidden = trackers.length > 0;
  byId("trackers-card").hidden = !trackers.length;
  const engines = [...new Set(trackers.map(({ engine }) => engine))];
  fill(byId("engines"), engines.map((engine) => badge(`${engine} engine`, "info")));
  byId("other-engine").hidden = engines.every((engine) => engine === byId("other-engine").dataset.expected);
  byId("get-neural").hidden = engines.every((engine) => engine === "neural");
}

function onStatus(status) {
  trackers = status.trackers;
  showTrackers();
  showWall();
  const situation = JSON.stringify(trackers.map(({ name, gallery, cameras }) => [name, gallery, cameras.map(({ id }) => id)]));
  if (situation === lastSituation && Date.now() - refreshedAt < REFRESH_MILLISECONDS) return;
  lastSituation = situation;
  refresh().then(
    () => fill(byId("connection")),
    (error) => fill(byId("connection"), error.message),
  );
}

function offerOwnCamera() {
  const video = el("video", { autoplay: true, playsinline: true });
  const streamer = new Streamer(video, { onState });
  const toggle = reportingErrors(async () => (streamer.isRunning ? streamer.stop() : streamer.start(await ownCamera())));

  function onState(state, message) {
    fill(byId("own-camera"), streamer.isRunning ? [icon("stop"), "Stop this browser's camera"] : [icon("play"), "Start this browser's camera"]);
    fill(byId("own-camera-problem"), state === "failed" && message);
  }

  byId("own-camera").addEventListener("click", toggle);
  const cameraId = handedOverCamera();
  if (cameraId) streamer.start(cameraId);
}

new LastingSocket("/ws/events/", {
  onOpen: () => (lastSituation = null),
  onMessage(text) {
    const event = JSON.parse(text);
    if (event.type === "status") onStatus(event);
    else noteSighting(event.sighting);
  },
  onLost() {
    trackers = [];
    showWall();
    fill(byId("connection"), "The server cannot be reached. Trying again…");
  },
  onEnd: () => location.reload(),
});
byId("motion").addEventListener("change", ({ target }) => tiles.forEach((tile) => tile.picture.showMotion(target.checked)));
if (canOperate) offerOwnCamera();
