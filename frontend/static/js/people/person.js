import { api } from "../api.js";
import { askText, openDialog, toast } from "../dialogs.js";
import { badge, byId, el, emptyState, errorState, fill, iconButton, loadingState } from "../dom.js";
import { ago, dateTime, duration, plural, timeElement } from "../format.js";

const { id, editable } = byId("person").dataset;
const path = `/api/people/${id}`;
const currentName = () => byId("name").textContent;

/** Fill `container` from the API, with loading and error states. */
async function load(container, request, render) {
  fill(container, loadingState());
  try {
    fill(container, render(await request()));
  } catch (error) {
    fill(container, errorState(error, () => load(container, request, render)));
  }
}

function showPerson(person) {
  byId("name").textContent = person.name;
  byId("avatar").src = person.thumbnail;
  fill(byId("consent-at"), timeElement(person.consent_at, dateTime));
  const removable = editable !== undefined && person.photos.length > 1;
  return person.photos.map((photo, index) =>
    el("li", { class: "card flush photo-tile" },
      el("a", { href: photo.url, target: "_blank" }, el("img", { class: "thumbnail", src: photo.thumbnail, alt: `Photo ${index + 1}` })),
      !photo.usable && el("p", { class: "notice warning small" }, "This engine cannot use it"),
      el("div", { class: "row spread" },
        el("small", { class: "muted truncate" }, ago(photo.added_at)),
        removable && iconButton("trash", `Remove photo ${index + 1}`, () => removePhoto(photo)),
      ),
    ),
  );
}

function showSightings({ items }) {
  if (!items.length) {
    return emptyState({ kind: "compact", icon: "history", title: "Not seen yet", text: "When a camera names this person, it shows here." });
  }
  return el("ul", { class: "list" }, items.map((sighting) =>
    el("li", {},
      el("img", { class: "avatar", src: sighting.thumbnail, alt: "" }),
      el("div", { class: "grow" },
        el("div", { class: "truncate" }, sighting.camera_name || "A removed camera"),
        el("small", { class: "muted" }, `for ${duration((new Date(sighting.last_seen) - new Date(sighting.first_seen)) / 1000)}`),
      ),
      sighting.present ? badge("Here now", "success dot") : el("span", { class: "muted" }, timeElement(sighting.first_seen)),
    ),
  ));
}

function showVideos({ items, count }) {
  if (!count) return el("p", { class: "muted" }, "No uploaded video names this person.");
  return [
    el("ul", { class: "list" }, items.map((video) =>
      el("li", {},
        el("a", { class: "video-link", href: `/videos/${video.id}/` },
          el("img", { src: `/api/videos/${video.id}/poster.jpg`, alt: "" }),
          el("div", { class: "grow" },
            el("div", { class: "truncate", dir: "auto" }, video.name),
            el("small", { class: "muted" }, timeElement(video.uploaded_at)),
          ),
        ),
      ),
    )),
    count > items.length && el("p", { class: "muted small" }, `And ${plural(count - items.length, "older one")}.`),
  ];
}

const loadPerson = () => load(byId("photos"), () => api.get(path), showPerson);

async function removePhoto(photo) {
  const removed = await openDialog({
    title: "Remove this photo?",
    body: el("img", { class: "avatar large", src: photo.thumbnail, alt: "" }),
    submit: "Remove",
    danger: true,
    onSubmit: () => api.delete(`/api/photos/${photo.id}`),
  });
  if (removed) loadPerson();
}

byId("rename")?.addEventListener("click", async () => {
  const renamed = await askText({ title: "Rename", label: "Name", value: currentName(), onSubmit: (name) => api.patch(path, { name }) });
  if (!renamed) return;
  byId("name").textContent = renamed.name;
  toast("Renamed everywhere.");
});

byId("erase")?.addEventListener("click", async () => {
  const erased = await openDialog({
    title: `Erase ${currentName()}?`,
    body: [
      el("p", {}, "This removes their photos, face vectors, sightings and pose sequences, and their name from video results. It cannot be undone."),
      el("p", { class: "notice warning" }, "Uploaded videos and earlier backups are not altered."),
    ],
    submit: "Erase for good",
    danger: true,
    onSubmit: () => api.delete(path),
  });
  if (erased) location.replace("/people/");
});

loadPerson();
load(byId("sightings"), () => api.get("/api/sightings", { person_id: id, limit: 8 }), showSightings);
load(byId("videos"), () => api.get("/api/videos", { person_id: id, limit: 8 }), showVideos);
