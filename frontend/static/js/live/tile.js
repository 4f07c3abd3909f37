// One camera on the dashboard's wall.

import { badge, el, fill, icon } from "../dom.js";
import { percent } from "../format.js";
import { Overlay } from "../overlay.js";
import { openTrack } from "./track-dialog.js";
import { watchCamera } from "./viewer.js";

const signed = (degrees) => `${Math.round(degrees)}°`.replace("-", "−");

export class Tile {
  #camera;
  #viewer = null;
  #showsMotion = false;
  #rows = new Map();
  #title = el("h3", { class: "grow truncate" });
  #figures = el("span", { class: "small muted numeric" });
  #state = el("span");
  #canvas = el("canvas", { class: "overlay", role: "img" });
  #overlay = new Overlay(this.#canvas);
  #offline = el("div", { class: "stage-message" });
  #stage = el("div", { class: "stage camera-stage" }, this.#canvas, this.#offline);
  #tracks = el("ul", { class: "tracks" });

  element = el(
    "li",
    { class: "card flush tile" },
    el("div", { class: "card-header" }, this.#title, this.#figures, this.#state),
    this.#stage,
    this.#tracks,
  );

  constructor({ canOperate }) {
    this.canOperate = canOperate;
    this.#canvas.addEventListener("click", (event) => {
      const face = this.#overlay.faceAt(event);
      if (face) openTrack(this.#camera, face.track);
    });
  }

  /** `load` is what the camera's tracker reports, and is missing while it does not stream. */
  update(camera, load) {
    const isNew = !this.#camera;
    this.#camera = camera;
    this.#title.textContent = camera.name;
    this.#canvas.ariaLabel = `Live picture of ${camera.name}`;
    this.#figures.textContent = load ? `${Math.round(load.rate)} fps · ${Math.round(load.delay_ms)} ms` : "";
    if (load && !this.#viewer) this.#watch();
    else if (!load && (this.#viewer || isNew)) this.close();
  }

  showMotion(motion) {
    this.#showsMotion = motion;
    this.#viewer?.wish({ motion });
  }

  close() {
    this.#viewer?.close();
    this.#viewer = null;
    this.#overlay.clear();
    this.#listTracks([]);
    this.element.classList.add("offline");
    fill(this.#state, badge("Offline"));
    const open = this.canOperate && el("a", { href: `/cameras/${this.#camera.id}/` }, "Open the camera page");
    fill(this.#offline, icon("camera"), "Nothing is streaming", open).hidden = false;
  }

  #watch() {
    this.#viewer = watchCamera(this.#camera.id, (view) => this.#draw(view), { motion: this.#showsMotion });
    this.element.classList.remove("offline");
    fill(this.#state, badge("Live", "success dot"));
    fill(this.#offline, el("span", { class: "spinner" }));
  }

  #draw(view) {
    this.#offline.hidden = true;
    this.#overlay.draw(this.#showsMotion ? view : { ...view, motion: null, bodies: [] });
    this.#listTracks(view.faces);
  }

  /** Rows are kept from frame to frame, so that a click or the keyboard's focus is not lost. */
  #listTracks(faces) {
    for (const [track, row] of this.#rows) {
      if (faces.some((face) => face.track === track)) continue;
      row.element.remove();
      this.#rows.delete(track);
    }
    for (const { track, name, confidence, yaw, pitch, roll } of faces) {
      const row = this.#rows.get(track) ?? this.#addRow(track);
      row.name.textContent = name || "Unknown";
      row.confidence.textContent = name ? percent(confidence) : "";
      row.pose.textContent = `yaw ${signed(yaw)} pitch ${signed(pitch)} roll ${signed(roll)}`;
    }
  }

  #addRow(track) {
    const name = el("strong", { class: "truncate" });
    const confidence = el("span", { class: "grow muted" });
    const pose = el("span", { class: "small muted" });
    const onclick = () => openTrack(this.#camera, track);
    const opener = el("button", { type: "button", class: "numeric", title: "Open this track", onclick }, badge(`#${track}`), name, confidence, pose);
    const row = { element: el("li", {}, opener), name, confidence, pose };
    this.#tracks.append(row.element);
    this.#rows.set(track, row);
    return row;
  }
}
