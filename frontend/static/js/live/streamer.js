// Streams this browser's webcam to one camera.

import { closeWebcam, openWebcam } from "../webcam.js";
import { capture, now } from "./capture.js";
import { LastingSocket } from "./socket.js";

// More unanswered frames than this would only wait in a slow network, growing old.
const MOST_UNANSWERED = 4;
const PROBE_MILLISECONDS = 1000;
const SILENCE_MILLISECONDS = 3000;
const HANDOVER_MILLISECONDS = 10_000;
const DEFAULTS = { deviceId: "", size: "640x480", rate: "15", mirrored: true };

const NO_TRACKER = "No tracker is running, so no faces can be found. This goes on by itself once one starts.";
const RECONNECTING = "The server cannot be reached. Trying again…";
const SILENT = "The server has stopped answering. This goes on by itself once it does again.";
const REFUSED = "This camera has been removed, or your access to it has ended.";
const UNPLUGGED = "The camera was disconnected, or its permission was withdrawn.";

export const savedSettings = () => ({ ...DEFAULTS, ...JSON.parse(localStorage.getItem("live.settings")) });

export const saveSettings = (changes) =>
  localStorage.setItem("live.settings", JSON.stringify({ ...savedSettings(), ...changes }));

/** The camera that the last page in this tab was streaming to a moment ago, if any. */
export function handedOverCamera() {
  const { cameraId, left } = JSON.parse(sessionStorage.getItem("live.handover")) ?? {};
  sessionStorage.removeItem("live.handover");
  return Date.now() - left < HANDOVER_MILLISECONDS ? cameraId : null;
}

export class Streamer {
  cameraId = null;
  state = "stopped";
  #video;
  #onState;
  #onAnswer;
  #run = null; // What the running stream holds, so that `stop` can let go of it.
  #unanswered = [];

  /**
   * `onState(state, message)`: "stopped", "starting", "live", "waiting" or "failed".
   * `onAnswer({faces, jpeg, delay})` has the frame that the faces are in, and milliseconds.
   */
  constructor(video, { onState, onAnswer }) {
    this.#video = video;
    this.#onState = onState;
    this.#onAnswer = onAnswer;
    addEventListener("pagehide", () => {
      if (!this.isRunning) return;
      sessionStorage.setItem("live.handover", JSON.stringify({ cameraId: this.cameraId, left: Date.now() }));
      this.stop();
    });
  }

  get isRunning() {
    return this.#run !== null;
  }

  async start(cameraId) {
    this.#release();
    const run = (this.#run = {});
    this.cameraId = cameraId;
    this.#enter("starting");
    const { deviceId, size, rate } = savedSettings();
    const [width, height] = size.split("x").map(Number);
    try {
      run.webcam = await openWebcam({ deviceId, width, height, frameRate: Number(rate) });
    } catch (error) {
      // The next try takes whichever camera there is.
      if (error.cause?.name === "OverconstrainedError") saveSettings({ deviceId: "" });
      if (run === this.#run) this.#fail(error.message);
      return;
    }
    if (run !== this.#run) return closeWebcam(run.webcam);
    run.webcam.getVideoTracks()[0].onended = () => this.#fail(UNPLUGGED);
    this.#video.srcObject = run.webcam;
    run.socket = new LastingSocket(`/ws/cameras/${cameraId}/`, {
      onOpen: () => (this.#unanswered = []),
      onMessage: (text) => this.#receive(JSON.parse(text)),
      onLost: () => this.#explainLoss(run),
      onEnd: (reason) => this.#fail(reason),
    });
    run.stopCapture = capture(this.#video, Number(rate), (frame) => this.#send(frame));
    run.wakeLock = navigator.wakeLock?.request("screen").catch(() => null);
  }

  stop() {
    this.#release();
    this.#enter("stopped");
  }

  #fail(message) {
    this.#release();
    this.#enter("failed", message);
  }

  #release() {
    const { socket, stopCapture, webcam, wakeLock } = this.#run ?? {};
    socket?.close();
    stopCapture?.();
    closeWebcam(webcam);
    wakeLock?.then((lock) => lock?.release());
    this.#run = this.#video.srcObject = null;
  }

  #enter(state, message = "") {
    if (state === "live" && this.state === "live") return;
    this.state = state;
    this.#onState(state, message);
  }

  #send({ jpeg, captured }) {
    const isBehind = this.#unanswered.length >= MOST_UNANSWERED;
    const isSilent = isBehind && captured - this.#unanswered[0].captured > SILENCE_MILLISECONDS;
    if (isSilent && this.state === "live") this.#enter("waiting", SILENT);
    if (isBehind && captured - this.#unanswered.at(-1).captured < PROBE_MILLISECONDS) return;
    const time = captured / 1000;
    const header = new DataView(new ArrayBuffer(8));
    header.setFloat64(0, time, true);
    if (this.#run?.socket.send(new Blob([header, jpeg]))) {
      this.#unanswered = [...this.#unanswered, { time, captured, jpeg }].slice(-2 * MOST_UNANSWERED);
    }
  }

  #receive({ time, faces, error, detail }) {
    const frame = this.#unanswered.find((sent) => sent.time === time);
    this.#unanswered = this.#unanswered.filter((sent) => sent.time > time);
    if (error) return this.#enter("waiting", error === "no_tracker" ? NO_TRACKER : detail);
    this.#enter("live");
    if (frame) this.#onAnswer?.({ faces, jpeg: frame.jpeg, delay: now() - frame.captured });
  }

  /** A browser does not tell a refused socket from a server that is down, but a page request does. */
  async #explainLoss(run) {
    this.#enter("waiting", RECONNECTING);
    const options = { method: "HEAD", redirect: "manual" };
    const answer = await fetch(`/cameras/${this.cameraId}/device/`, options).catch(() => null);
    if (answer && !answer.ok && answer.status < 500 && run === this.#run) this.#fail(REFUSED);
  }
}
