// The faces around the playhead, fetched a page ahead of need.

import { api, sleep } from "../api.js";

const LOOK_BEHIND = 0.25;
const LOOK_AHEAD = 2;
const PAGES_KEPT = 8;

export class FaceCache {
  #pages = []; // {start, end, items}, newest last. A page covers start <= time < end.
  #loading = false;

  constructor(path, onLoad) {
    Object.assign(this, { path, onLoad });
  }

  clear() {
    this.#pages = [];
  }

  /** The frame that is nearest to `time`, if it is within `tolerance` and has been fetched. */
  nearest(time, tolerance) {
    this.#fetchAround(time);
    let best;
    for (const { items } of this.#pages) {
      for (const frame of items) {
        const distance = Math.abs(frame.time - time);
        if (distance <= tolerance) [best, tolerance] = [frame, distance];
      }
    }
    return best;
  }

  async #fetchAround(time) {
    let start = Math.max(time - LOOK_BEHIND, 0);
    for (let page; (page = this.#pages.find((page) => page.start <= start && start < page.end)); ) start = page.end;
    if (this.#loading || start > time + LOOK_AHEAD) return;
    const pages = this.#pages;
    this.#loading = true;
    try {
      const { items, next_start: end } = await api.get(this.path, { start });
      pages.push({ start, end: end ?? Infinity, items });
      // Only pages that lie behind or far ahead go, or a crowd's short pages would push each other out.
      const needed = (page) => page.end > time - LOOK_BEHIND && page.start <= time + LOOK_AHEAD;
      if (pages.length > PAGES_KEPT && pages === this.#pages) this.#pages = pages.filter(needed);
    } catch {
      await sleep(2000); // The video plays on without boxes until the server is back.
    }
    this.#loading = false;
    this.onLoad();
  }
}
