// Opens a webcam, and says in plain words why when it cannot.

const NOT_SECURE =
  "Browsers allow the camera only on HTTPS or on localhost. Open this page at its https:// address, or on the machine that runs facetrack.";
const REASONS = {
  NotAllowedError:
    "The browser was refused permission to use the camera. Allow the camera in the site settings, beside the address bar, and try again.",
  NotFoundError: "No camera was found. Connect one and try again.",
  OverconstrainedError: "The chosen camera is no longer connected. Choose another one.",
  NotReadableError: "The camera cannot be started. Close any other program that is using it, and try again.",
};

/** A MediaStream, as near to the wishes as the camera allows. Throws an Error fit to be shown. */
export async function openWebcam({ deviceId, width = 640, height = 480, frameRate, facingMode = "user" } = {}) {
  if (!isSecureContext) throw new Error(NOT_SECURE);
  const camera = deviceId ? { deviceId: { exact: deviceId } } : { facingMode };
  try {
    return await navigator.mediaDevices.getUserMedia({ video: { ...camera, width, height, frameRate } });
  } catch (cause) {
    throw new Error(REASONS[cause.name] ?? `The camera cannot be opened: ${cause.message}`, { cause });
  }
}

export const closeWebcam = (stream) => stream?.getTracks().forEach((track) => track.stop());

/** `[{deviceId, label}]`. Browsers fill these in only once a camera has been opened. */
export async function listWebcams() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  return devices
    .filter((device) => device.kind === "videoinput")
    .map(({ deviceId, label }, index) => ({ deviceId, label: label || `Camera ${index + 1}` }));
}

/** The video element's current frame as a JPEG, never mirrored. */
export function grabFrame(video, quality = 0.9) {
  const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
}
