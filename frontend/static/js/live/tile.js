// One camera on the dashboard's wall.

import { badge, el, fill, iconButton } from "../dom.js";
import { percent } from "../format.js";
import { personColour } from "../overlay.js";
import { LivePicture } from "./picture.js";
import { openTrack } from "./track-dialog.js";

const signed = (degrees) => `${Math.round(degrees)}°`.replace("-", "−");

export class Tile {
  #camera;
  #canOperate;
  #rows = new Map();
  #title = el("h3", { class: "grow truncate" });
  #figures = el("span", { class: "small numeric" });
  #state = el("span");
  #enlarge = iconButton("expand", "Enlarge", () => this.enlarge(!this.element.classList.contains("enlarged")));
  #tracks = el("ul", { class: "tracks" });

  picture = new LivePicture({ onFaces: (faces) => this.#listTracks(faces), onPick: ({ track }) => openTrack(this.#camera, track) });

  element = el(
    "li",
    { class: "card flush tile" },
    el("div", { class: "tile-bar" }, this.#title, this.#figures, this.#state, this.#enlarge),
    this.picture.element,
    this.#tracks,
  );

  constructor({ canOperate }) {
    this.#canOperate = canOperate;
    this.#enlarge.ariaPressed = false;
  }

  /** `load` is what the camera's tracker reports, and is missing while it does not stream. */
  update(camera, load) {
    this.#camera = camera;
    this.#title.textContent = camera.name;
    this.#enlarge.ariaLabel = `Enlarge ${camera.name}`;
    this.#figures.textContent = load ? `${Math.round(load.rate)} fps · ${Math.round(load.delay_ms)} ms` : "";
    this.element.classList.toggle("offline", !load);
    fill(this.#state, load ? badge("Live", "success dot") : badge("Offline"));
    const open = this.#canOperate && el("a", { href: `/cameras/${camera.id}/` }, "Open the camera page");
    this.picture.show({ ...camera, streaming: Boolean(load) }, open);
  }

  enlarge(isEnlarged) {
    this.element.classList.toggle("enlarged", isEnlarged);
    this.#enlarge.ariaPressed = isEnlarged;
    this.element.scrollIntoView({ block: "nearest" });
  }

  /** Rows are kept from frame to frame, so that a click or the keyboard's focus is not lost. */
  #listTracks(faces) {
    for (const [track, row] of this.#rows) {
      if (faces.some((face) => face.track === track)) continue;
      row.element.remove();
      this.#rows.delete(track);
    }
    for (const { track, name, person_id, confidence, yaw, pitch, roll } of faces) {
      const row = this.#rows.get(track) ?? this.#addRow(track);
      row.element.classList.toggle("named", Boolean(name));
      row.element.style.setProperty("--person", personColour(person_id));
      row.name.textContent = name || "Unknown";
      row.confidence.textContent = name ? percent(confidence) : "";
      row.pose.textContent = `yaw ${signed(yaw)} pitch ${signed(pitch)} roll ${signed(roll)}`;
    }
  }

  #addRow(track) {
    const name = el("strong", { class: "truncate" });
    const confidence = el("span", { class: "muted" });
    const pose = el("span", { class: "pose muted" });
    const onclick = () => openTrack(this.#camera, track);
    const opener = el("button", { type: "button", class: "small numeric", title: "Open this track", onclick }, badge(`#${track}`), name, confidence, pose);
    const row = { element: el("li", {}, opener), name, confidence, pose };
    this.#tracks.append(row.element);
    this.#rows.set(track, row);
    return row;
  }
}
