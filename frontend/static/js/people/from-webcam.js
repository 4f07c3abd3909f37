import { button, byId, el, errorState, fill, icon } from "../dom.js";
import { closeWebcam, listWebcams, openWebcam } from "../webcam.js";
import { fixedPersonId, resemblanceNotice, sendPhoto } from "./enrolling.js";
import { GuidedCapture } from "./guided-capture.js";

// Someone who has pressed Enroll waits this long for a faultless frame, and then gets a fair one.
const PATIENCE_MS = 3000;

const [stage, video, taken, device, form] = ["stage", "video", "taken", "device", "form"].map(byId);
let capture = null;

function show(state, hint) {
  stage.dataset.state = state;
  if (byId("hint").textContent !== hint) byId("hint").textContent = hint;
  taken.hidden = byId("retake").hidden = state !== "taken";
  byId("take").hidden = !["watching", "good"].includes(state);
  stage.hidden = state === "failed";
  byId("camera-problem").hidden = state !== "failed";
}

async function listDevices() {
  const cameras = await listWebcams();
  fill(device, cameras.map(({ deviceId, label }) => el("option", { value: deviceId }, label)));
  device.value = video.srcObject.getVideoTracks()[0].getSettings().deviceId;
  device.hidden = cameras.length < 2;
}

/** Open the camera, and close it again once there is a photo. Resolves to that, or to null. */
async function takePhoto() {
  capture?.stop();
  closeWebcam(video.srcObject);
  show("opening", "Opening the camera…");
  try {
    video.srcObject = await openWebcam({ deviceId: device.value, width: 960, height: 720 });
    await Promise.all([video.play(), listDevices()]);
    capture = new GuidedCapture(video, (hint, isGood) => show(isGood ? "good" : "watching", hint));
    const frame = await capture.photo;
    if (!frame) return null;
    URL.revokeObjectURL(taken.src);
    taken.src = URL.createObjectURL(frame);
    show("taken", "Photo taken");
    closeWebcam(video.srcObject);
    return frame;
  } catch (error) {
    closeWebcam(video.srcObject);
    fill(byId("camera-problem"), errorState(error, restart));
    show("failed", "");
    return null;
  }
}

let photo = takePhoto();

function restart() {
  photo = takePhoto();
}

function showDone(enrolled, frame) {
  byId("capture").hidden = true;
  const done = fill(byId("done"),
    el("div", { class: "state" },
      el("img", { class: "avatar large", src: enrolled.thumbnail, alt: "" }),
      el("strong", {}, el("bdi", {}, enrolled.name), enrolled.new_person ? " is enrolled" : " has a new photo"),
      el("p", {}, "Cameras know this face from now on."),
      el("div", { class: "row" },
        el("a", { class: "button primary", href: "/cameras/?start=1" }, icon("camera"), "See it live"),
        el("a", { class: "button", href: `/people/${enrolled.id}/` }, "Open their page"),
        button("Add another", () => location.reload()),
      ),
    ),
    resemblanceNotice(enrolled, { photo: frame }, (moved) => showDone({ ...moved, resembles: null }, frame)),
  );
  done.hidden = false;
  done.focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("submit").disabled = true;
  byId("problem").textContent = "";
  const impatience = setInterval(() => capture?.hurry(), PATIENCE_MS);
  try {
    const frame = await photo;
    if (!frame) throw new Error("There is no photo yet. Get the camera working, or add one from a file.");
    const fields = { ...Object.fromEntries(new FormData(form)), photo: frame, reuse: true };
    showDone(await sendPhoto(fixedPersonId, fields), frame);
  } catch (error) {
    byId("problem").textContent = error.message;
  }
  clearInterval(impatience);
  byId("submit").disabled = false;
});
byId("take").addEventListener("click", () => capture.hurry());
byId("retake").addEventListener("click", restart);
device.addEventListener("change", restart);
