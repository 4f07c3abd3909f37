// Plays a video with its faces drawn over it, frame for frame.

import { byId } from "../dom.js";
import { Overlay } from "../overlay.js";
import { FaceCache } from "./faces.js";
import { pathOf } from "./jobs.js";

// Seeking to a frame's exact time may round to the frame before it.
const INTO_THE_FRAME = 0.002;

// Short, since the list of tracks has the rest, and in a crowd long labels cover each other.
const label = ({ name, track }) => name || `#${track}`;

export class Player {
  #element = byId("player");
  #overlay = new Overlay(byId("overlay"));
  #video;
  #faces;
  #time = 0;

  /** `onTime(seconds)` follows the picture that is shown. */
  constructor(video, onTime) {
    this.#video = video;
    this.#faces = new FaceCache(`${pathOf(video)}/frames`, () => this.#draw());
    const onFrame = (_, { mediaTime }) => {
      this.#time = mediaTime;
      this.#draw();
      onTime(mediaTime);
      this.#element.requestVideoFrameCallback(onFrame);
    };
    this.#element.requestVideoFrameCallback(onFrame);
    // The poster is not the frame that the boxes belong to.
    this.#element.onloadeddata = () => this.#element.removeAttribute("poster");
    byId("stage").style.setProperty("--aspect", video.width / video.height);
    new ResizeObserver(() => this.#draw()).observe(byId("stage"));
    byId("show-overlay").onchange = () => this.#draw();
    // The video's own full screen would leave the overlay behind.
    byId("full-screen").onclick = () => byId("screen").requestFullscreen();
    byId("full-screen").hidden = !document.fullscreenEnabled;
  }

  /** The kind of copy that this browser can play. */
  get playableKind() {
    return this.#element.canPlayType('video/mp4; codecs="avc1.640028, mp4a.40.2"') ? "playable.mp4" : "playable.webm";
  }

  /** Resolves if the browser cannot show the file: at once, or where it gives up. */
  playUntilItFails(url) {
    const element = this.#element;
    const resumeAt = element.currentTime;
    element.src = url;
    element.currentTime = resumeAt;
    return new Promise((resolve) => {
      element.onerror = resolve;
      // With a codec that it lacks, a browser may play the sound alone.
      element.onloadedmetadata = () => element.videoWidth || resolve();
    });
  }

  seek(seconds) {
    this.#element.currentTime = seconds + INTO_THE_FRAME;
    byId("screen").scrollIntoView({ block: "nearest" });
  }

  get time() {
    return this.#element.currentTime;
  }

  namesChanged() {
    this.#faces.clear();
    this.#draw();
  }

  #draw() {
    const frame = this.#faces.nearest(this.#time, 0.5 / this.#video.rate);
    if (frame && this.#element.videoWidth && byId("show-overlay").checked) this.#overlay.draw({ ...frame, label });
    else this.#overlay.clear();
  }
}
