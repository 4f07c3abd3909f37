// Watches a webcam, says what would make a better portrait, and keeps the best frame.

import { sleep } from "../api.js";
import { grabFrame } from "../webcam.js";
import { findPortraits } from "./enrolling.js";

const GOOD_FRAMES_WANTED = 4;
const PAUSE_MS = 200;
const HINTS = {
  closer: "Come a little closer",
  "face the camera": "Face the camera",
  "more light": "More light on your face, please",
  "hold still": "Hold still",
};

function judge({ faces }) {
  const [face, second] = faces.filter(({ prominent }) => prominent);
  if (!face) return { hint: "Move your face into the oval" };
  if (second) return { hint: "One person at a time, please" };
  // Any frame without a fault beats any frame with one.
  return { score: face.quality - face.hints.length, hint: HINTS[face.hints[0]] };
}

export class GuidedCapture {
  #goodFramesLeft = GOOD_FRAMES_WANTED;
  #hurried = false;
  #stopped = false;

  /** `onHint(text, isGood)` is called for each frame. `photo` resolves to a JPEG, or null if stopped. */
  constructor(video, onHint) {
    this.photo = this.#watch(video, onHint);
  }

  /** Settle for the next frame that shows one face, or a better earlier one without a fault. */
  hurry() {
    this.#hurried = true;
  }

  stop() {
    this.#stopped = true;
  }

  async #watch(video, onHint) {
    let best = null;
    for (;;) {
      const frame = await grabFrame(video, 0.92);
      const { score, hint } = frame ? judge(await findPortraits(frame)) : judge({ faces: [] });
      if (this.#stopped) return null;
      onHint(hint ?? "Good, stay like that", !hint);
      if (score === undefined) {
        // Whoever comes into view next may be someone else.
        best = null;
        this.#goodFramesLeft = GOOD_FRAMES_WANTED;
      } else {
        if (!best || best.faulty || score > best.score) best = { frame, score, faulty: Boolean(hint) };
        if (!hint) this.#goodFramesLeft--;
        if (this.#hurried || !this.#goodFramesLeft) return best.frame;
      }
      await sleep(PAUSE_MS);
    }
  }
}
