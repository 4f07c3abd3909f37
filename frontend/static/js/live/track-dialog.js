// Why a running track has its name: the evidence, the pose, and the face as the model sees it.

import { openDialog } from "../dialogs.js";
import { el, fill, loadingState } from "../dom.js";
import { percent } from "../format.js";
import { lineChart } from "./chart.js";
import { watchCamera } from "./viewer.js";

const PICTURES = { rectified: "Rectified face", reconstruction: "Reconstruction", lighting: "Lighting only", identity: "Identity only" };
const COLOURS = ["var(--accent)", "var(--success)", "var(--warning)", "var(--error)"];

export async function openTrack(camera, track) {
  const ended = el("p", { class: "notice info", role: "status" });
  const charts = el("div", { class: "grid" }, loadingState());
  const images = Object.fromEntries(Object.entries(PICTURES).map(([key, alt]) => [key, el("img", { class: "thumbnail", alt })]));
  const figures = Object.entries(PICTURES).map(([key, caption]) =>
    el("figure", {}, images[key], el("figcaption", { class: "small muted", "aria-hidden": "true" }, caption)),
  );
  const pictures = el("div", { class: "face-pictures", hidden: true }, figures);

  function show({ details }) {
    const detail = details?.[track];
    if (detail === null) {
      ended.textContent = "This track has ended. It is kept in the history.";
      charts.querySelector(".state")?.remove();
      viewer.close();
    }
    if (!detail?.poses.length) return;
    fill(charts, evidenceChart(detail.evidence), poseChart(detail.poses));
    for (const [key, image] of Object.entries(images)) image.src = detail.pictures[key];
    pictures.hidden = false;
  }

  const viewer = watchCamera(camera.id, show, { track });
  await openDialog({ title: `Track ${track} on ${camera.name}`, body: [ended, charts, pictures], wide: true });
  viewer.close();
}

/** One line for each answer that the track has had, at zero while another answer stood. */
function evidenceChart(evidence) {
  const answers = new Map(evidence.map(([, personId, name]) => [personId, name || "Unknown"]));
  const lines = [...answers].map(([id, label], index) => ({
    label,
    colour: id === null ? "var(--muted)" : COLOURS[index % COLOURS.length],
    points: evidence.map(([time, personId, , confidence]) => [time, personId === id ? confidence : 0]),
  }));
  return lineChart({ title: "Evidence", lines, ticks: [0, 0.5, 1], format: percent });
}

function poseChart(poses) {
  const lines = ["Yaw", "Pitch", "Roll"].map((label, index) => ({
    label,
    colour: COLOURS[index],
    points: poses.map(([time, ...angles]) => [time, angles[index]]),
  }));
  return lineChart({ title: "Pose", lines, ticks: [-90, -45, 0, 45, 90], format: (degrees) => `${Math.round(degrees)}°` });
}
