// A Web Worker that turns a camera's frames into JPEGs. Unlike a page, it is not slowed when hidden.

onmessage = async ({ data: { frames, rate, quality } }) => {
  const reader = frames.getReader();
  const canvas = new OffscreenCanvas(1, 1);
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  const interval = 1000 / rate;
  let due = 0;
  for (;;) {
    const { value: frame } = await reader.read();
    if (!frame) return;
    const now = performance.now();
    // Half an interval of slack, or a camera at just this rate would lose every frame that is early.
    if (now < due - interval / 2) {
      frame.close();
      continue;
    }
    due = Math.max(due, now - interval / 2) + interval;
    const size = { width: frame.displayWidth, height: frame.displayHeight };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    context.drawImage(frame, 0, 0);
    frame.close();
    const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality });
    postMessage({ jpeg, captured: performance.timeOrigin + now });
  }
};
