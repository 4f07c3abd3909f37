// The page of past and running sightings.

import { api, withQuery } from "../api.js";
import { reportingErrors, toast } from "../dialogs.js";
import { badge, button, byId, el, emptyState, iconButton } from "../dom.js";
import { dateTime, duration, percent, timeElement } from "../format.js";
import { PagedList } from "../paged-list.js";
import { personPicker } from "../people/picker.js";
import { allCameras } from "./cameras.js";
import { cameraName, correctSighting, deleteSighting, enrollFromSighting, nameOf } from "./sightings.js";

const form = byId("filters");
const canOperate = "canOperate" in form.dataset;
const linked = Object.fromEntries(new URLSearchParams(location.search));
let list;

const acting = (action, sighting, done) =>
  reportingErrors(async () => {
    if (!(await action(sighting))) return;
    toast(done);
    list.reload();
  });

function card(sighting) {
  const { person_id, name, confidence, corrected, present, first_seen, last_seen, thumbnail } = sighting;
  const stay = duration((new Date(last_seen) - new Date(first_seen)) / 1000);
  const actions = el(
    "div",
    { class: "row sighting-actions" },
    button("Correct", acting(correctSighting, sighting, "The sighting is corrected."), { kind: "small" }),
    !person_id && button("Enroll", acting(enrollFromSighting, sighting, "The person is enrolled."), { kind: "small" }),
    iconButton("trash", "Delete the sighting", acting(deleteSighting, sighting, "The sighting is deleted."), ""),
  );
  return el(
    "li",
    { class: "card flush sighting" },
    el("img", { class: "thumbnail", src: thumbnail, alt: "", loading: "lazy" }),
    present && badge("Here now", "success dot"),
    el(
      "div",
      { class: "card-body stack tight" },
      el(
        "div",
        { class: "sighting-name" },
        el("strong", { class: "grow truncate", title: name }, person_id ? el("a", { href: `/people/${person_id}/` }, name) : nameOf(sighting)),
        corrected ? badge("Corrected") : person_id && el("span", { class: "small muted numeric" }, percent(confidence)),
      ),
      el("div", { class: "small muted" }, el("div", { class: "truncate" }, `${cameraName(sighting)} · ${stay}`), timeElement(first_seen, dateTime)),
      canOperate && actions,
    ),
  );
}

/** The filters as the API takes them. The address shows them too, so that it can be shared. */
function applyFilters() {
  const { since, until, ...others } = Object.fromEntries(new FormData(form));
  const inUtc = (local) => local && new Date(local).toISOString();
  const query = { ...others, since: inUtc(since), until: inUtc(until) };
  history.replaceState(history.state, "", withQuery(location.pathname, query));
  byId("export").href = withQuery("/api/sightings.csv", query);
  byId("clear").hidden = !location.search;
  return query;
}

function empty() {
  if (location.search) return emptyState({ icon: "search", title: "No sightings match", text: "Widen or clear the filters." });
  const action = el("a", { class: "button primary", href: "/" }, "Open the dashboard");
  return emptyState({ icon: "history", title: "No sightings yet", text: "Everyone who passes a live camera appears here.", action });
}

function localInput(moment) {
  const date = new Date(moment);
  return Number.isNaN(date.getTime()) ? "" : new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

const nothing = () => undefined;
const [cameras, person] = await Promise.all([
  allCameras().catch(() => []),
  linked.person_id ? api.get(`/api/people/${Number(linked.person_id)}`).catch(nothing) : undefined,
]);
const refilter = () => list.filter(applyFilters());
if (linked.person_id && !person) toast("That person is not enrolled, so everyone is shown.", "warning");

form.prepend(personPicker({ person, placeholder: "Anyone", onPick: refilter }));
form.camera_id.append(...cameras.map(({ id, name }) => el("option", { value: id, selected: String(id) === linked.camera_id }, name)));
form.since.value = localInput(linked.since);
form.until.value = localInput(linked.until);
form.unknown.checked = linked.unknown === "true";
form.addEventListener("change", ({ target }) => target.name && refilter());
form.addEventListener("submit", (event) => event.preventDefault());
list = new PagedList({ container: byId("sightings"), path: "/api/sightings", query: applyFilters(), render: card, empty });
