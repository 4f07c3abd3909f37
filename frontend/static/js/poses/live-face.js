// Follows a face, from this device's camera or from a streaming one, through an eigenspace.

import { sleep, upload } from "../api.js";
import { el } from "../dom.js";
import { watchCamera } from "../live/viewer.js";
import { closeWebcam, grabFrame, openWebcam } from "../webcam.js";

const SHORTEST_STEP_MS = 66;

async function place(space, frame, tracked) {
  const fields = { frame, face: tracked && JSON.stringify(tracked) };
  const [{ face }] = await Promise.all([upload(`/api/pose/eigenspaces/${space}/placement`, fields), sleep(SHORTEST_STEP_MS)]);
  return face;
}

/** Call `onFace` with each frame's placement, or null, until `signal` aborts. Throws if the camera fails. */
export async function followWebcam(space, onFace, signal, video = el("video", { playsinline: true })) {
  const stream = await openWebcam();
  try {
    await Object.assign(video, { srcObject: stream, muted: true }).play();
    while (!signal.aborted) {
      if (!stream.active) throw new Error("The camera has stopped. Check that it is connected.");
      const face = await place(space, await grabFrame(video, 0.8));
      if (!signal.aborted) onFace(face);
      if (document.hidden) await new Promise(requestAnimationFrame);
    }
  } finally {
    closeWebcam(stream);
  }
}

/** The same for the largest face of a camera that streams to the server. */
export function followCamera(space, camera, onFace, signal) {
  return new Promise((resolve, reject) => {
    const viewer = watchCamera(camera, async ({ jpeg, faces }) => {
      const [largest] = faces.toSorted((a, b) => b.h - a.h);
      const face = largest ? await place(space, jpeg, largest).catch(reject) : null;
      if (!signal.aborted) onFace(face);
    });
    signal.addEventListener("abort", () => resolve(viewer.close()));
  });
}
