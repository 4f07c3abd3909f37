import { badge, byId, el, emptyState } from "../dom.js";
import { dateTime, timeElement } from "../format.js";
import { debounced, PagedList } from "../paged-list.js";

const TONES = { enroll: "success", erase: "error", export: "warning", export_sightings: "warning" };
const filter = byId("person-id");
filter.value = new URLSearchParams(location.search).get("person_id");

const withId = (label, id) => [label, " ", el("span", { class: "muted small" }, `id\u00a0${id}`)];

const user = ({ user_id: id, user_name: name }) => (id ? withId(name ?? "Deleted user", id) : "Command line");

const person = ({ person_id: id, person_name: name }) =>
  id && withId(name ? el("a", { href: `/people/${id}/`, dir: "auto" }, name) : "Erased", id);

const list = new PagedList({
  container: byId("entries"),
  frame: byId("log"),
  path: "/api/audit",
  query: { person_id: filter.value },
  render: (entry) => {
    const cells = [timeElement(entry.time, dateTime), user(entry), badge(entry.description, TONES[entry.action]), person(entry)];
    return el("tr", {}, cells.map((cell) => el("td", {}, cell)));
  },
  empty: () => emptyState({ icon: "shield", title: "No entries", text: "Enrolling, exporting and erasing are recorded here." }),
});
filter.addEventListener("input", debounced(() => list.filter({ person_id: filter.value })));
