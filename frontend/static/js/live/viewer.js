// Watches a live camera from any page.

import { LastingSocket } from "./socket.js";

const HEADER_START = 4;

/**
 * Calls `onView({time, width, height, faces, bodies, picture, motion, details})` for each picture,
 * which is what `Overlay.draw` takes. The bitmaps are valid until the next call. The next picture
 * is asked for only when `onView` has finished and the tab is visible, so none piles up.
 *
 * `wishes` is `{motion, track}`. Returns `{wish(changes), close()}`.
 */
export function watchCamera(cameraId, onView, wishes = {}) {
  let shown = null;
  let isClosed = false;
  const ask = () => socket.send(JSON.stringify(wishes));
  const socket = new LastingSocket(`/ws/cameras/${cameraId}/view/`, { onOpen: ask, onMessage });

  async function onMessage(message) {
    try {
      const view = await decode(message);
      if (isClosed) return;
      shown?.picture.close();
      shown = view;
      await onView(view);
    } finally {
      requestAnimationFrame(ask);
    }
  }

  return {
    wish(changes) {
      wishes = { ...wishes, ...changes };
    },
    close() {
      isClosed = true;
      socket.close();
    },
  };
}

async function decode(message) {
  const length = new DataView(message).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(message, HEADER_START, length)));
  const jpeg = new Blob([new Uint8Array(message, HEADER_START + length)], { type: "image/jpeg" });
  const motion = header.motion && Object.assign(new Image(), { src: header.motion });
  const [picture] = await Promise.all([createImageBitmap(jpeg), motion?.decode()]);
  return { ...header, jpeg, picture, motion };
}
