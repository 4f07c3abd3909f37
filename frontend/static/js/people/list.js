import { poll } from "../api.js";
import { byId, el, emptyState, fill, icon } from "../dom.js";
import { plural } from "../format.js";
import { PagedList } from "../paged-list.js";

const container = byId("people");

// Names from files often have underscores, at which no browser breaks a line.
const breakable = (name) => name.split(/(?<=_)/).map((part) => [part, el("wbr")]);

const tile = (person) =>
  el("li", {},
    el("a", { class: "person-tile", href: `/people/${person.id}/` },
      el("img", { class: "thumbnail", src: person.thumbnail, alt: "", loading: "lazy" }),
      el("strong", { title: person.name, dir: "auto" }, breakable(person.name)),
      person.photo_count > 1 && el("small", { class: "muted" }, plural(person.photo_count, "photo")),
    ),
  );

function empty({ q }) {
  if (q) return emptyState({ icon: "search", title: "No one by that name", text: "Try a part of the name." });
  const editable = "editable" in container.dataset;
  return emptyState({
    icon: "people",
    title: "No one is enrolled yet",
    text: editable ? "One photo is enough for cameras and videos to name a person." : "An operator can add people.",
    action: editable && el("a", { class: "button primary", href: "/people/new/?webcam=1" }, icon("camera"), "Enroll yourself"),
  });
}

function showGallery({ engine, photos, waiting, unusable, error }) {
  const notice = byId("gallery");
  notice.classList.toggle("info", waiting > 0 && !error);
  notice.classList.toggle("warning", !waiting || Boolean(error));
  const done = photos - waiting;
  fill(notice,
    waiting > 0 && [
      el("p", {}, error
        ? `The gallery could not be rebuilt, and will be tried again: ${error}`
        : `Rebuilding the gallery for the ${engine} engine: ${done.toLocaleString()} of ${plural(photos, "photo")}. The rest are not named until then.`),
      el("progress", { value: done, max: photos, "aria-label": "Photos embedded" }),
    ],
    unusable > 0 && el("p", {}, `The ${engine} engine cannot use ${plural(unusable, "photo")}. Each is marked on its person’s page.`),
  );
}

new PagedList({
  container,
  path: "/api/people",
  search: byId("search"),
  render: tile,
  empty,
  onLoad: ({ count }) => fill(byId("count"), count > 0 && plural(count, "person", "people")),
});
poll("/api/gallery", showGallery, { until: ({ waiting }) => !waiting });
