// Sends videos to the server, a few at a time, each with its own line.

import { upload } from "../api.js";
import { el, fill, iconButton } from "../dom.js";
import { fileSize } from "../format.js";
import { jobStatus } from "./jobs.js";

// A browser has six connections to a server, and the page needs some of them.
const AT_ONCE = 3;

export class Uploads {
  #waiting = [];
  #running = 0;

  constructor(container, maxBytes, onStored) {
    Object.assign(this, { container, maxBytes, onStored });
    window.addEventListener("beforeunload", (event) => this.#running && event.preventDefault());
  }

  add(file) {
    const control = new AbortController();
    const status = el("div", { class: "job" });
    const dismiss = () => {
      control.abort();
      line.remove();
    };
    const actions = el("div", { class: "row" }, iconButton("close", `Cancel the upload of ${file.name}`, dismiss));
    const what = el("div", { class: "what" }, el("bdi", { class: "truncate" }, file.name), el("small", { class: "muted" }, fileSize(file.size)));
    const line = el("li", {}, what, status, actions);
    const show = (job) => fill(status, jobStatus(job, "Uploading"));
    const fail = (error) => {
      show({ status: "failed", error });
      status.role = "alert";
      const again = () => {
        dismiss();
        this.add(file);
      };
      fill(actions, iconButton("retry", `Upload ${file.name} again`, again), iconButton("close", `Dismiss ${file.name}`, dismiss));
    };

    this.container.append(line);
    show({ status: "queued" });
    this.#waiting.push(() => this.#send(file, show, control.signal).then(dismiss, (error) => fail(error.message)));
    this.#startNext();
  }

  async #send(file, show, signal) {
    // The server would refuse it too, but browsers hide an answer that comes during an upload.
    if (file.size > this.maxBytes) throw new Error(`The video is too large: the limit is ${fileSize(this.maxBytes)}.`);
    const began = performance.now();
    const onProgress = (progress) => {
      const left = progress ? ((performance.now() - began) / 1000) * (1 / progress - 1) : null;
      show({ status: "running", progress, seconds_left: left });
    };
    onProgress(0);
    await upload("/api/videos", { file }, { onProgress, signal });
    await this.onStored();
  }

  async #startNext() {
    if (this.#running >= AT_ONCE || !this.#waiting.length) return;
    this.#running += 1;
    await this.#waiting.shift()();
    this.#running -= 1;
    this.#startNext();
  }
}
