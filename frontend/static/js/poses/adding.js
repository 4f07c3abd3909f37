// The dialogs that add a sequence from a file or from a track, and that build an eigenspace.

import { api, upload } from "../api.js";
import { openDialog } from "../dialogs.js";
import { el, emptyState, field, fill } from "../dom.js";
import { clock, fileSize, plural } from "../format.js";
import { PagedList } from "../paged-list.js";
import { personPicker } from "../people/picker.js";

const REPRESENTATIONS = { "intensity,gabor": "Both, side by side", gabor: "Gabor faces", intensity: "Intensity faces" };

/** A required choice of an enrolled person, as the form value `person_id`. */
export function ownerPicker(person) {
  const picker = personPicker({ label: "Whose head is it?", person });
  picker.querySelector("input[type=search]").required = true;
  picker.append(el("small", {}, "They must be ", el("a", { href: "/people/" }, "enrolled"), ". The sequence is erased with them."));
  return picker;
}

export async function askForUpload({ maxBytes, maxMinutes }) {
  const dismissed = new AbortController();
  const progress = el("progress", { value: 0, hidden: true, "aria-label": "Upload" });
  const help = `One head that turns slowly from side to side, for up to ${maxMinutes} minutes. The video itself is not kept.`;
  const added = await openDialog({
    title: "Upload a head turn",
    body: [field("Video", el("input", { type: "file", name: "file", required: true }), help), ownerPicker(), progress],
    submit: "Upload",
    onSubmit(fields) {
      if (fields.file.size > maxBytes) throw new Error(`The video is too large: the limit is ${fileSize(maxBytes)}.`);
      const onProgress = (value) => Object.assign(progress, { value, hidden: false });
      return upload("/api/pose/sequences", fields, { onProgress, signal: dismissed.signal }).finally(() => (progress.hidden = true));
    },
  });
  dismissed.abort();
  return added;
}

export async function askForTrack() {
  const title = "Pick a track";
  const { items: videos } = await api.get("/api/videos", { status: "done", limit: 500 });
  if (!videos.length) {
    const action = el("a", { class: "button", href: "/videos/" }, "Go to Videos");
    return openDialog({ title, body: emptyState({ kind: "compact", icon: "video", title: "No video has been analyzed yet", action }) });
  }
  const videoChoice = el("select", { name: "video_id", onchange: listTracks }, videos.map(({ id, name }) => el("option", { value: id }, name)));
  const [tracks, owner] = [el("div", { class: "stack tight" }), el("div", {}, ownerPicker())];

  function choice({ track, person_id: id, name, thumbnail, first_seen: first, last_seen: last, faces }) {
    const onchange = () => id && fill(owner, ownerPicker({ id, name }));
    return el("li", {},
      el("label", { class: "check" },
        el("input", { type: "radio", name: "track", value: track, required: true, onchange }),
        thumbnail && el("img", { class: "avatar", src: thumbnail, alt: "", loading: "lazy" }),
        el("span", {}, el("bdi", {}, name || "Unknown"), el("br"), el("small", { class: "muted" }, `#${track} · ${clock(first)}–${clock(last)} · ${plural(faces, "frame")}`)),
      ),
    );
  }

  function listTracks() {
    const container = el("ul", { class: "list track-choices", "aria-label": "Tracks" });
    fill(tracks, container);
    const empty = () => emptyState({ kind: "compact", icon: "face", title: "This video shows no face" });
    new PagedList({ container, path: `/api/videos/${videoChoice.value}/tracks`, render: choice, empty });
  }

  function onSubmit(fields) {
    if (!fields.track) throw new Error("Pick a track first.");
    return api.post("/api/pose/sequences/from-track", fields);
  }

  listTracks();
  return openDialog({ title, body: [field("Video", videoChoice), tracks, owner], submit: "Add the sequence", onSubmit });
}

export function askToBuild(sequences) {
  const choice = ([value, text], index) =>
    el("label", { class: "check" }, el("input", { type: "radio", name: "kinds", value, checked: !index }), text);
  return openDialog({
    title: "Build an eigenspace",
    body: [
      el("p", {}, sequences.length === 1 ? "From the frames of one sequence." : `From the mean face at each angle, over ${sequences.length} sequences.`),
      el("fieldset", { class: "stack tight" }, el("legend", {}, "Faces"), Object.entries(REPRESENTATIONS).map(choice)),
    ],
    submit: "Build",
    onSubmit: ({ kinds }) => api.post("/api/pose/eigenspaces", { sequences, representations: kinds.split(",") }),
  });
}
