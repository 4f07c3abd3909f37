// What enrolling from the webcam and from files share.

import { api, upload } from "../api.js";
import { reportingErrors } from "../dialogs.js";
import { button, byId, el } from "../dom.js";

/** Set on the page that adds photos of one person. */
export const fixedPersonId = byId("person")?.dataset.id;

/** Add the photo to that person or, with no id, enroll a new one. */
export const sendPhoto = (personId, fields, options) =>
  upload(personId ? `/api/people/${personId}/photos` : "/api/people", fields, options);

export const findPortraits = (photo) => upload("/api/portraits", { photo });

/**
 * Points out that the face is enrolled under another name. With `onMoved`, it offers to file the
 * photo there, in place of the person that it has just made.
 */
export function resemblanceNotice(enrolled, fields, onMoved) {
  const other = enrolled.resembles;
  if (!other) return null;
  const link = () => el("a", { href: `/people/${other.id}/`, dir: "auto" }, other.name);
  const move = reportingErrors(async () => {
    const moved = await sendPhoto(other.id, fields);
    await api.delete(`/api/people/${enrolled.id}`);
    onMoved(moved);
  });
  return el("div", { class: "notice warning row spread" },
    el("span", {}, "This looks like ", link(), ". A face under two names may get neither."),
    enrolled.new_person && onMoved && button("Same person: add the photo there", move, { kind: "small" }),
  );
}
