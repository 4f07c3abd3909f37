// Takes JPEGs from a playing webcam at a steady rate.

import { sleep } from "../api.js";
import { grabFrame } from "../webcam.js";

const QUALITY = 0.8;

/** Milliseconds, on a clock that a page and its workers share. */
export const now = () => performance.timeOrigin + performance.now();

export const capturesWhenHidden = "MediaStreamTrackProcessor" in window;

/** Calls `onFrame({jpeg, captured})`, and returns the function that stops it. */
export function capture(video, rate, onFrame) {
  return (capturesWhenHidden ? inWorker : onTimer)(video, rate, onFrame);
}

function inWorker(video, rate, onFrame) {
  const [track] = video.srcObject.getVideoTracks();
  const frames = new MediaStreamTrackProcessor({ track, maxBufferSize: 1 }).readable;
  const worker = new Worker(new URL("encoder.js", import.meta.url));
  worker.onmessage = ({ data }) => onFrame(data);
  worker.postMessage({ frames, rate, quality: QUALITY }, [frames]);
  return () => worker.terminate();
}

function onTimer(video, rate, onFrame) {
  let isRunning = true;
  (async () => {
    while (isRunning) {
      const captured = now();
      const jpeg = video.videoWidth && (await grabFrame(video, QUALITY));
      if (jpeg && isRunning) onFrame({ jpeg, captured });
      await sleep(captured + 1000 / rate - now());
    }
  })();
  return () => (isRunning = false);
}
