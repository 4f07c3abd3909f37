// How a yaw is written and coloured.

// Blue, through grey, to orange: it can be read with any colour blindness, on light and on dark.
const [LEFT_END, MIDDLE, RIGHT_END] = [[38, 110, 240], [150, 150, 162], [240, 112, 20]];

export function yawColour(yaw) {
  const [end, share] = [yaw < 0 ? LEFT_END : RIGHT_END, Math.min(Math.abs(yaw) / 90, 1) ** 0.7];
  return `rgb(${MIDDLE.map((value, index) => Math.round(value + share * (end[index] - value)))})`;
}

export const degrees = (angle) => `${Math.round(angle)}°`.replace("-", "−");
