// The page that lists the cameras.

import { reportingErrors } from "../dialogs.js";
import { badge, button, byId, el, emptyState, icon, iconButton } from "../dom.js";
import { PagedList } from "../paged-list.js";
import { addCamera, ownCamera, pairDevice, removeCamera, renameCamera, revokePairing } from "./cameras.js";
import { LivePicture } from "./picture.js";

const canOperate = byId("add-camera") !== null;
const pictures = new Set();

const useThisBrowser = reportingErrors(async () => location.replace(`/cameras/${await ownCamera()}/?start=1`));

const thenReloading = (action, camera) =>
  reportingErrors(async () => {
    await action(camera);
    list.reload();
  });

function preview(camera) {
  const picture = new LivePicture();
  pictures.add(picture);
  picture.show(camera);
  return camera.streaming ? el("a", { href: `/?camera=${camera.id}`, title: "Watch it on the dashboard" }, picture.element) : picture.element;
}

function closeReplacedPictures() {
  for (const picture of pictures) {
    if (picture.element.isConnected) continue;
    picture.close();
    pictures.delete(picture);
  }
}

function card(camera) {
  const pairing = camera.paired
    ? button("Revoke pairing", thenReloading(revokePairing, camera), { kind: "small", icon: "phone" })
    : button("Pair a device", thenReloading(pairDevice, camera), { kind: "small", icon: "phone" });
  const actions = el(
    "div",
    { class: "row" },
    el("a", { class: "button small", href: `/cameras/${camera.id}/` }, icon("camera"), "Open"),
    pairing,
    el("span", { class: "grow" }),
    iconButton("edit", `Rename ${camera.name}`, thenReloading(renameCamera, camera)),
    iconButton("trash", `Remove ${camera.name}`, thenReloading(removeCamera, camera)),
  );
  const heading = el(
    "div",
    { class: "row" },
    el("h2", { class: "grow" }, camera.name),
    el("a", { class: "small", href: `/history/?camera_id=${camera.id}` }, "Sightings"),
    camera.paired && badge("Paired", "info"),
    camera.streaming ? badge("Live", "success dot") : badge("Offline"),
  );
  return el("li", { class: "card flush" }, preview(camera), el("div", { class: "card-body stack" }, heading, canOperate && actions));
}

const list = new PagedList({
  container: byId("cameras"),
  path: "/api/cameras",
  render: card,
  onLoad: closeReplacedPictures,
  empty: () =>
    emptyState({
      icon: "camera",
      title: "No cameras yet",
      text: canOperate ? "Use this browser's webcam, or add a camera and pair a phone with it." : "An operator can add one.",
      action: canOperate && button("Start this browser's camera", useThisBrowser, { kind: "primary", icon: "play" }),
    }),
});

if (canOperate) {
  byId("add-camera").addEventListener("click", thenReloading(addCamera));
  if (new URLSearchParams(location.search).has("start")) useThisBrowser();
}
