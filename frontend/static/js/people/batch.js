// One person's files in a list of uploads, each with its own result.

import { badge, button, el, fill, iconButton } from "../dom.js";
import { percent } from "../format.js";
import { findPortraits, resemblanceNotice, sendPhoto } from "./enrolling.js";

const SEVERAL_FACES = 409;
const NO_PICTURE = new URL("../../logo.svg", import.meta.url).href;

/**
 * Map from a name to its files, by the rule of the `enroll` command. One dropped folder holds
 * Name.jpg files and Name/ subfolders; several dropped things are those files and folders.
 */
export function filesByName(files) {
  const inOneFolder = files.every(({ path }) => path.startsWith(`${files[0].path.split("/")[0]}/`));
  return Map.groupBy(files, ({ path }) => {
    const [first, ...rest] = path.normalize().split("/").slice(inOneFolder ? 1 : 0);
    return rest.length ? first : first.replace(/\.[a-z0-9]{2,5}$/i, "");
  });
}

export class Entry {
  #sending = Promise.resolve();

  /** Each item's `state` is "waiting", "sending", "added", "known", "choosing" or "refused". */
  constructor({ name, files, personId, onChange, onRemove }) {
    Object.assign(this, { personId, onChange });
    this.items = files.map(({ file }) => ({ file, node: el("li", { class: "stack tight" }) }));
    this.items.forEach((item) => this.#show(item, "waiting"));
    const preview = URL.createObjectURL(files[0].file);
    this.picture = el("img", { class: "avatar", src: preview, alt: "", loading: "lazy", decoding: "async" });
    this.picture.addEventListener("error", () => (this.picture.src = NO_PICTURE), { once: true });
    this.name = el("input", { value: name, required: true, maxlength: 200, dir: "auto", "aria-label": `Name for ${files[0].file.name}` });
    this.remove = iconButton("close", `Leave out ${name}`, () => onRemove(this));
    this.node = el("li", {},
      this.picture,
      el("div", { class: "entry" }, !personId && this.name, el("ul", { class: "files" }, this.items.map(({ node }) => node))),
      this.remove,
    );
  }

  async sendWaiting() {
    for (const item of this.items) if (item.state === "waiting") await this.#queue(item);
  }

  /** One at a time: the first photo makes the person that the others are added to. */
  #queue(item, face) {
    this.remove.hidden = true;
    this.#show(item, "sending", badge("Sending", "info"));
    this.#sending = this.#sending.then(() => this.#send(item, face)).then(this.onChange);
    return this.#sending;
  }

  async #send(item, face) {
    const fields = { photo: item.file, face };
    const onProgress = (share) => this.#show(item, "sending", badge(share < 1 ? percent(share) : "Looking", "info"));
    try {
      const enrolled = await sendPhoto(this.personId, { ...fields, name: this.name.value, consent: true, reuse: true }, { onProgress });
      const onMoved = this.items.length === 1 && ((moved) => this.#showEnrolled(item, moved));
      this.#showEnrolled(item, enrolled, resemblanceNotice(enrolled, fields, onMoved));
    } catch (error) {
      if (error.status === SEVERAL_FACES) await this.#offerFaces(item).catch((failure) => this.#showRefusal(item, failure));
      else this.#showRefusal(item, error, face);
    }
  }

  #showEnrolled(item, enrolled, notice) {
    this.personId = enrolled.id;
    this.picture.src = enrolled.thumbnail;
    Object.assign(this.name, { value: enrolled.name, disabled: true });
    if (!enrolled.new_photo) this.#show(item, "known", badge("Already enrolled"));
    else this.#show(item, "added", badge(enrolled.new_person ? "Enrolled" : "Photo added", "success"), notice);
  }

  #showRefusal(item, error, face) {
    const again = button("Try again", () => this.#queue(item, face), { kind: "small quiet", icon: "retry" });
    this.#show(item, "refused", [badge("Refused", "error"), again], el("p", { class: "field-error" }, error.message));
  }

  async #offerFaces(item) {
    const { faces } = await findPortraits(item.file);
    const choices = faces
      .map((face, index) => ({ ...face, index }))
      .sort((a, b) => a.x - b.x)
      .map(({ thumbnail, index }, place) =>
        el("button", { type: "button", class: "button face-choice", onclick: () => this.#queue(item, index) },
          el("img", { src: thumbnail, alt: `Face ${place + 1} from the left` }),
        ),
      );
    this.#show(item, "choosing", badge("Several faces: pick one", "warning"), el("div", { class: "row" }, choices));
  }

  #show(item, state, status, detail) {
    item.state = state;
    fill(item.node, el("div", { class: "row" }, el("span", { class: "muted truncate" }, item.file.name), status), detail);
  }
}
