// How sightings are worded, and what an operator can do with one.

import { api } from "../api.js";
import { openDialog } from "../dialogs.js";
import { el, field } from "../dom.js";
import { dateTime } from "../format.js";
import { personPicker } from "../people/picker.js";

export const nameOf = ({ name }) => name || "Unknown";

export const cameraName = ({ camera_name }) => camera_name || "Removed camera";

/** The time alone for today, and with the date otherwise. */
export function timeOfDay(moment) {
  const date = new Date(moment);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : dateTime(moment);
}

const portrait = ({ thumbnail }) => el("img", { class: "thumbnail sighting-portrait", src: thumbnail, alt: "The sighting's best picture" });

export function correctSighting(sighting) {
  const person = sighting.person_id ? { id: sighting.person_id, name: sighting.name } : undefined;
  return openDialog({
    title: "Who is this?",
    body: [
      portrait(sighting),
      personPicker({ person, placeholder: "Empty for an unknown person" }),
      el("p", { class: "small muted" }, "This changes the one sighting. It does not teach the cameras."),
    ],
    submit: "Save",
    onSubmit: ({ person_id }) => api.patch(`/api/sightings/${sighting.id}`, { person_id: Number(person_id) || null }),
  });
}

export const enrollFromSighting = (sighting) =>
  openDialog({
    title: "Enroll this person",
    body: [
      portrait(sighting),
      field("Name", el("input", { name: "name", required: true, autocomplete: "off" })),
      el("label", { class: "check" }, el("input", { type: "checkbox", name: "consent", required: true }), "This person agrees to be recognised."),
    ],
    submit: "Enroll",
    onSubmit: ({ name, consent }) => api.post(`/api/sightings/${sighting.id}/enroll`, { name, consent: Boolean(consent) }),
  });

export const deleteSighting = (sighting) =>
  openDialog({
    title: "Delete this sighting?",
    body: portrait(sighting),
    submit: "Delete",
    danger: true,
    onSubmit: () => api.delete(`/api/sightings/${sighting.id}`),
  });
