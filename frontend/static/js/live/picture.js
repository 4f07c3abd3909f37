// A camera's live picture, with its boxes.

import { sleep } from "../api.js";
import { el, fill, icon } from "../dom.js";
import { Overlay } from "../overlay.js";
import { watchCamera } from "./viewer.js";

export class LivePicture {
  #viewer = null;
  #isStreaming = null;
  #showsMotion = false;
  #onFaces;
  #canvas = el("canvas", { class: "overlay", role: "img" });
  #overlay = new Overlay(this.#canvas);
  #message = el("div", { class: "stage-message" });

  element = el("div", { class: "stage camera-stage" }, this.#canvas, this.#message);

  /** `onFaces(faces)` comes with each picture, and `onPick(face)` with a click on a face. */
  constructor({ onFaces, onPick } = {}) {
    this.#onFaces = onFaces;
    this.#canvas.addEventListener("click", (event) => {
      const face = this.#overlay.faceAt(event);
      if (face) onPick?.(face);
    });
    this.#canvas.addEventListener("pointermove", (event) => this.#canvas.classList.toggle("on-face", Boolean(onPick && this.#overlay.faceAt(event))));
  }

  /** `advice` is shown while the camera does not stream. */
  show({ id, name, streaming }, advice) {
    this.#canvas.ariaLabel = `Live picture of ${name}`;
    if (streaming === this.#isStreaming) return;
    this.close();
    this.#isStreaming = streaming;
    fill(this.#message, streaming ? el("span", { class: "spinner" }) : [icon("camera"), "Nothing is streaming", advice]).hidden = false;
    if (streaming) this.#viewer = watchCamera(id, (view) => this.#draw(view), { motion: this.#showsMotion });
  }

  showMotion(motion) {
    this.#showsMotion = motion;
    this.#viewer?.wish({ motion });
  }

  close() {
    this.#viewer?.close();
    this.#viewer = this.#isStreaming = null;
    this.#overlay.clear();
    this.#onFaces?.([]);
  }

  async #draw(view) {
    this.#message.hidden = true;
    this.#overlay.draw(this.#showsMotion ? view : { ...view, motion: null, bodies: [] });
    this.#onFaces?.(view.faces);
    // Out of sight, one picture a second keeps its list of faces true at little cost.
    if (!isInView(this.element)) await sleep(1000);
  }
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}
