import { poll } from "../api.js";
import { byId, el, emptyState, fill, icon } from "../dom.js";
import { plural } from "../format.js";
import { debounced, PagedList } from "../paged-list.js";

const container = byId("people");
const search = byId("search");

const tile = (person) =>
  el("li", {},
    el("a", { class: "card flush person-tile", href: `/people/${person.id}/` },
      el("img", { class: "thumbnail", src: person.thumbnail, alt: "", loading: "lazy" }),
      el("div", { class: "card-body" },
        el("strong", { class: "truncate", title: person.name, dir: "auto" }, person.name),
        el("small", { class: "muted" }, plural(person.photo_count, "photo")),
      ),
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

const list = new PagedList({
  container,
  path: "/api/people",
  query: { q: search.value },
  render: tile,
  empty,
  onLoad: ({ count }) => fill(byId("count"), count > 0 && plural(count, "person", "people")),
});
search.addEventListener("input", debounced(() => list.filter({ q: search.value })));
poll("/api/gallery", showGallery, { until: ({ waiting }) => !waiting });
