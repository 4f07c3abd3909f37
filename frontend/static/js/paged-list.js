// A list that the API serves a page at a time, with its loading, empty and error states.

import { api } from "./api.js";
import { button, el, errorState, fill, loadingState } from "./dom.js";

/**
 * The route takes `limit`, and either `offset` and answers `{items, count}`, or `cursor` and
 * answers `{items, next}`.
 */
export class PagedList {
  #starts = [{}]; // The query for each page up to the one shown.
  #newestRequest = 0;

  /**
   * `render(item)` makes a child of `container`, and `empty(query)` what shows in place of none.
   * `frame` is hidden while there are no items: for a `tbody`, pass the card around its table.
   */
  constructor({ container, frame = container, path, render, empty, query = {}, pageSize = 48, onLoad }) {
    Object.assign(this, { container, frame, path, render, empty, query, pageSize, onLoad });
    this.footer = el("div");
    frame.after(this.footer);
    this.#showState(loadingState());
    this.reload();
  }

  /** Show the first page for another query. */
  filter(query) {
    this.query = query;
    this.#starts = [{}];
    return this.reload();
  }

  async reload() {
    const request = ++this.#newestRequest;
    try {
      const page = await api.get(this.path, { ...this.query, ...this.#starts.at(-1), limit: this.pageSize });
      if (request === this.#newestRequest) this.#show(page);
    } catch (error) {
      if (request === this.#newestRequest) this.#showState(errorState(error, () => this.reload()));
    }
  }

  #showState(state) {
    this.frame.hidden = true;
    fill(this.footer, state).hidden = false;
  }

  #show(page) {
    if (!page.items.length && this.#starts.length > 1) {
      this.#turn(null);
      return;
    }
    fill(this.container, page.items.map((item) => this.render(item)));
    this.frame.hidden = false;
    if (page.items.length) this.#showPager(page);
    else this.#showState(this.empty(this.query));
    this.onLoad?.(page);
  }

  #showPager({ items, count, next }) {
    const before = (this.#starts.length - 1) * this.pageSize;
    const offset = before + items.length;
    const following = next ? { cursor: next } : offset < count && { offset };
    const total = count === undefined ? "" : ` of ${count.toLocaleString()}`;
    const back = button("Previous", () => this.#turn(null), { kind: "small" });
    const forward = button("Next", () => this.#turn(following), { kind: "small" });
    back.disabled = !before;
    forward.disabled = !following;
    const range = el("span", { class: "numeric small" }, `${(before + 1).toLocaleString()}–${offset.toLocaleString()}${total}`);
    fill(this.footer, el("div", { class: "pager" }, back, range, forward)).hidden = !before && !following;
  }

  /** Go to the page that begins at `start`, or back by one. */
  async #turn(start) {
    if (start) this.#starts.push(start);
    else this.#starts.pop();
    await this.reload();
    // The pressed button is gone, so the keyboard continues from the top of the new page.
    this.frame.tabIndex = -1;
    this.frame.focus();
  }
}

/** Call `action` once typing has paused. */
export function debounced(action, milliseconds = 200) {
  let timer;
  return (...args) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...args);
  };
}
