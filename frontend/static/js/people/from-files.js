import { toast } from "../dialogs.js";
import { byId } from "../dom.js";
import { dropZone } from "../drop-zone.js";
import { plural } from "../format.js";
import { Entry, filesByName } from "./batch.js";
import { fixedPersonId } from "./enrolling.js";

const OUTCOMES = { waiting: "ready", added: "added", known: "already enrolled", choosing: "to pick a face in", refused: "refused" };
const entries = new Set();
let running = false;

function update() {
  const items = [...entries].flatMap((entry) => entry.items);
  const byState = Object.groupBy(items, ({ state }) => state);
  const count = (state) => byState[state]?.length ?? 0;
  const outcomes = Object.entries(OUTCOMES).filter(([state]) => count(state));
  byId("summary").textContent = `${plural(items.length, "photo")}: ${outcomes.map(([state, words]) => `${count(state)} ${words}`).join(", ")}`;
  byId("form").hidden = !items.length;
  byId("start").hidden = running || !count("waiting");
  byId("finish").hidden = running || count("waiting") + count("choosing") > 0;
  Object.assign(byId("progress"), { hidden: !running, max: items.length, value: items.length - count("waiting") - count("sending") });
}

function remove(entry) {
  entries.delete(entry);
  entry.node.remove();
  update();
}

dropZone(byId("drop-zone"), (files) => {
  if (!files.length) return toast("There are no photos in that.", "warning");
  const groups = fixedPersonId ? files.map((found) => [found.file.name, [found]]) : [...filesByName(files)];
  const added = groups.map(([name, theirs]) => new Entry({ name, files: theirs, personId: fixedPersonId, onChange: update, onRemove: remove }));
  added.forEach((entry) => entries.add(entry));
  byId("batch").append(...added.map(({ node }) => node));
  // Consent that was confirmed for the earlier ones does not cover these.
  if (!fixedPersonId) byId("consent").checked = false;
  update();
  added[0].name.select();
});

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (running) return;
  running = true;
  getSelection().removeAllRanges();
  update();
  for (const entry of [...entries]) if (entries.has(entry)) await entry.sendWaiting();
  running = false;
  update();
});

addEventListener("beforeunload", (event) => running && event.preventDefault());
