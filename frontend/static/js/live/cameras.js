// What several pages do with cameras.

import { api } from "../api.js";
import { askText, openDialog, reportingErrors, toast } from "../dialogs.js";
import { button, el, field } from "../dom.js";

const OWN_CAMERA = "live.camera";

export async function allCameras() {
  const cameras = [];
  for (let offset = 0; offset !== null; ) {
    const page = await api.get("/api/cameras", { offset, limit: 500 });
    cameras.push(...page.items);
    offset = page.next_offset;
  }
  return cameras;
}

export const rememberOwnCamera = (cameraId) => localStorage.setItem(OWN_CAMERA, cameraId);

/** The id of the camera that this browser last streamed to, or of a new one. */
export async function ownCamera() {
  const cameras = await allCameras();
  const own = cameras.find(({ id }) => id === Number(localStorage.getItem(OWN_CAMERA)));
  if (own) return own.id;
  let name = "Webcam";
  for (let number = 2; cameras.some((camera) => camera.name === name); number++) name = `Webcam ${number}`;
  const { id } = await api.post("/api/cameras", { name });
  rememberOwnCamera(id);
  return id;
}

export const addCamera = () =>
  askText({ title: "Add a camera", label: "Name", submit: "Add", onSubmit: (name) => api.post("/api/cameras", { name }) });

export const renameCamera = ({ id, name }) =>
  askText({ title: "Rename the camera", label: "Name", value: name, onSubmit: (name) => api.patch(`/api/cameras/${id}`, { name }) });

export const removeCamera = ({ id, name }) =>
  openDialog({
    title: `Remove ${name}?`,
    body: "Its stream and its pairing end. Its sightings stay in the history until they expire.",
    submit: "Remove",
    danger: true,
    onSubmit: () => api.delete(`/api/cameras/${id}`),
  });

export const revokePairing = ({ id, name }) =>
  openDialog({
    title: `Revoke the pairing of ${name}?`,
    body: "The paired device stops streaming, and its link no longer works.",
    submit: "Revoke",
    danger: true,
    onSubmit: () => api.delete(`/api/cameras/${id}/pairing`),
  });

export async function pairDevice({ id, name }) {
  const { url, qr_code } = await api.post(`/api/cameras/${id}/pairing`);
  const link = el("input", { value: url, readonly: true, onfocus: () => link.select() });
  const copy = reportingErrors(async () => {
    await navigator.clipboard.writeText(url);
    toast("The link is copied.");
  });
  const warning = el(
    "p",
    { class: "notice warning" },
    "Another device can use its camera only over HTTPS. Start the server with ",
    el("code", {}, "serve --https"),
    " or behind an HTTPS proxy, with FACETRACK_URL set, and pair again.",
  );
  return openDialog({
    title: `Pair a device with ${name}`,
    body: [
      el("p", {}, "Scan this with a phone, or open the link on a kiosk. It can stream to this camera and do nothing else. The link is shown only now."),
      el("img", { class: "qr-code", src: qr_code, alt: "QR code of the pairing link" }),
      field("Pairing link", link),
      navigator.clipboard && button("Copy the link", copy, { icon: "copy" }),
      !url.startsWith("https:") && warning,
    ],
  });
}
