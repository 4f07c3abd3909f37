// A list that the API serves a page at a time, with its loading, empty and error states.

import { api } from "./api.js";
import { button, el, errorState, fill, loadingState } from "./dom.js";

const COUNT_LIMIT = 100_000; // Where the API stops counting.

export class PagedList {
  #offset = 0;
  #newestRequest = 0;

  /**
   * `render(item)` makes a child of `container`, and `empty(query)` what shows in place of none.
   * `frame` is hidden while there are no items: for a `tbody`, pass the card around its table.
   * `search` is an input whose text is sent as `q`. Going back to the list restores it, and the page.
   */
  constructor({ container, frame = container, path, render, empty, query = {}, search, pageSize = 48, onLoad }) {
    Object.assign(this, { container, frame, path, render, empty, query, pageSize, onLoad });
    const left = history.state?.[path];
    if (search) {
      search.value = left?.query.q ?? "";
      this.query = { q: search.value };
      search.addEventListener("input", debounced(() => this.filter({ q: search.value })));
    }
    if (JSON.stringify(left?.query) === JSON.stringify(this.query)) this.#offset = left.offset;
    this.footer = el("div");
    frame.after(this.footer);
    this.#showState(loadingState());
    this.reload();
  }

  /** Show the first page for another query. */
  filter(query) {
    this.query = query;
    this.#offset = 0;
    return this.reload();
  }

  async reload() {
    const request = ++this.#newestRequest;
    try {
      const page = await api.get(this.path, { ...this.query, offset: this.#offset, limit: this.pageSize });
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
    if (!page.items.length && this.#offset) {
      this.#turn(-1);
      return;
    }
    history.replaceState({ ...history.state, [this.path]: { query: this.query, offset: this.#offset } }, "");
    fill(this.container, page.items.map((item) => this.render(item)));
    this.frame.hidden = false;
    if (page.items.length) this.#showPager(page);
    else this.#showState(this.empty(this.query));
    this.onLoad?.(page);
  }

  #showPager({ items, count, next_offset: next }) {
    const last = this.#offset + items.length;
    const total = ` of ${count.toLocaleString()}${count === COUNT_LIMIT ? " or more" : ""}`;
    const back = button("Previous", () => this.#turn(-1), { kind: "small" });
    const forward = button("Next", () => this.#turn(1), { kind: "small" });
    back.disabled = !this.#offset;
    forward.disabled = !next;
    const range = el("span", { class: "numeric small" }, `${(this.#offset + 1).toLocaleString()}–${last.toLocaleString()}${total}`);
    fill(this.footer, el("div", { class: "pager" }, back, range, forward)).hidden = back.disabled && forward.disabled;
  }

  async #turn(pages) {
    this.#offset = Math.max(this.#offset + pages * this.pageSize, 0);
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
