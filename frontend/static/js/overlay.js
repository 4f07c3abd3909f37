// Draws faces, names, pose and bodies on a canvas. Boxes are in pixels of the frame, which is
// fitted into the canvas as `object-fit: contain` fits a video, so the canvas can lie over one.

const UNKNOWN_COLOUR = "#e2e8f0";
const BODY_COLOUR = "#fbbf24";
const HEAD_COLOUR = "#38bdf8";
const INK = "#0b1220";
const LABEL_HEIGHT = 20;
const LABEL_PADDING = 6;
const MOTION_OPACITY = 0.6;
const SMALL_FACE = 64;
const GOLDEN_ANGLE = 137.508;

const radians = (degrees) => (degrees * Math.PI) / 180;

/** A light colour that is the same for a person on every page. */
export function personColour(personId) {
  if (personId == null) return UNKNOWN_COLOUR;
  return `hsl(${(personId * GOLDEN_ANGLE) % 360} 80% 68%)`;
}

/** "#3 Ada 98%", or "#3 Unknown". */
export function faceLabel({ track, name, confidence }) {
  return name ? `#${track} ${name} ${Math.round(confidence * 100)}%` : `#${track} Unknown`;
}

export class Overlay {
  #canvas;
  #context;
  #drawn = [];

  /** The canvas takes its size from CSS, which must set both its width and its height. */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
  }

  /**
   * width, height  the frame's size
   * faces          [{track, x, y, w, h, yaw, pitch, roll, name, confidence, person_id}]
   * bodies         [{box: [x, y, w, h], head: [x, y, w, h]}]
   * picture        an image to draw underneath; motion: one to blend in, but for its middle grey
   * mirrored       flips the picture and the boxes, but not the text
   * selected       a track to emphasise
   * label          face => text
   */
  draw({
    width, height, faces = [], bodies = [], picture = null, motion = null,
    mirrored = false, selected = null, label = faceLabel,
  }) {
    this.clear();
    const { clientWidth, clientHeight } = this.#canvas;
    const scale = Math.min(clientWidth / width, clientHeight / height);
    const left = (clientWidth - width * scale) / 2;
    const top = (clientHeight - height * scale) / 2;
    const place = ([x, y, w, h]) => [
      left + (mirrored ? width - x - w : x) * scale, top + y * scale, w * scale, h * scale,
    ];

    const whole = place([0, 0, width, height]);
    if (picture) this.#image(picture, whole, mirrored);
    if (motion) this.#image(motion, whole, mirrored, "hard-light", MOTION_OPACITY);
    for (const body of bodies) {
      this.#outline(place(body.box), BODY_COLOUR, 1.5, [6, 4]);
      this.#outline(place(body.head), HEAD_COLOUR, 1.5, [3, 3]);
    }
    this.#drawn = faces.map((face) => ({ face, box: place([face.x, face.y, face.w, face.h]) }));
    for (const { face, box } of this.#drawn) {
      const colour = personColour(face.person_id);
      this.#outline(box, colour, face.track === selected ? 4 : 2);
      this.#nose(face, box, colour, mirrored);
    }
    // Names go on top, and in a crowd a small stranger's label gives way to them.
    for (const { face, box } of this.#drawn.toSorted((a, b) => !b.face.name - !a.face.name)) {
      const isBrief = !face.name && box[2] < SMALL_FACE && label === faceLabel;
      this.#label(isBrief ? `#${face.track}` : label(face), box, personColour(face.person_id));
    }
  }

  clear() {
    const canvas = this.#canvas;
    const density = window.devicePixelRatio;
    const width = Math.round(canvas.clientWidth * density);
    const height = Math.round(canvas.clientHeight * density);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#context.setTransform(density, 0, 0, density, 0, 0);
    this.#context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    this.#drawn = [];
  }

  /** The face under a pointer event on the canvas, if any. */
  faceAt({ offsetX, offsetY }) {
    const contains = ([x, y, w, h]) =>
      offsetX >= x && offsetX <= x + w && offsetY >= y && offsetY <= y + h;
    return this.#drawn.find(({ box }) => contains(box))?.face;
  }

  #image(image, [x, y, w, h], mirrored, blend = "source-over", opacity = 1) {
    const context = this.#context;
    context.save();
    context.globalCompositeOperation = blend;
    context.globalAlpha = opacity;
    context.translate(mirrored ? x + w : x, y);
    context.scale(mirrored ? -1 : 1, 1);
    context.drawImage(image, 0, 0, w, h);
    context.restore();
  }

  #outline(box, colour, thickness, dashes = []) {
    this.#context.beginPath();
    this.#context.roundRect(...box, 4);
    this.#stroke(colour, thickness, dashes);
  }

  /** A line from the middle of the face, the way that the nose points. */
  #nose({ yaw, pitch }, [x, y, w, h], colour, mirrored) {
    const context = this.#context;
    const reach = 0.7 * w;
    const across = Math.sin(radians(yaw)) * Math.cos(radians(pitch)) * (mirrored ? 1 : -1);
    context.beginPath();
    context.moveTo(x + w / 2, y + h / 2);
    context.lineTo(x + w / 2 + reach * across, y + h / 2 - reach * Math.sin(radians(pitch)));
    this.#stroke(colour, 2);
  }

  /** Over a dark edge, so that it shows on any picture. */
  #stroke(colour, thickness, dashes = []) {
    const context = this.#context;
    context.lineCap = "round";
    context.setLineDash(dashes);
    for (const [strokeStyle, lineWidth] of [["#0007", thickness + 2], [colour, thickness]]) {
      Object.assign(context, { strokeStyle, lineWidth }).stroke();
    }
  }

  #label(text, [x, y, , h], colour) {
    if (!text) return;
    const context = this.#context;
    const { clientWidth, clientHeight } = this.#canvas;
    context.font = "600 13px system-ui, sans-serif";
    context.textBaseline = "middle";
    const width = Math.min(context.measureText(text).width + 2 * LABEL_PADDING, clientWidth);
    const left = Math.max(0, Math.min(x, clientWidth - width));
    const above = y - LABEL_HEIGHT - 3;
    const top = above >= 0 ? above : Math.min(y + h + 3, clientHeight - LABEL_HEIGHT);
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(left, top, width, LABEL_HEIGHT, 4);
    context.fill();
    context.fillStyle = INK;
    context.fillText(
      text, left + LABEL_PADDING, top + LABEL_HEIGHT / 2 + 1, width - 2 * LABEL_PADDING,
    );
  }
}
