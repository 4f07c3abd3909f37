// Leads a head to one side, to the other, and back. A positive yaw is the person's own right.

const FAR_ENOUGH = 70;
const NEARLY_FRONTAL = 15;
// Not everyone can turn far while watching the screen, so a turn that has stalled here counts too.
const FAIR_TURN = 25;
const STALL_MS = 1500;
const HEADWAY = 3;

const STEPS = [
  { prompt: "← Turn slowly to your left", side: -1 },
  { prompt: "Now slowly all the way to your right →", side: 1 },
  { prompt: "Face the camera again" },
];

export class Guide {
  #step = 0;
  #furthest = 0;
  #furthestAt = 0;

  /** What to do next, or nothing once the turn is complete. */
  get prompt() {
    return STEPS[this.#step]?.prompt;
  }

  /** `yaw` is undefined when no face shows. */
  saw(yaw, now = performance.now()) {
    const { side } = STEPS[this.#step];
    if (side * yaw > this.#furthest + HEADWAY) [this.#furthest, this.#furthestAt] = [side * yaw, now];
    const hasStalled = this.#furthest >= FAIR_TURN && now - this.#furthestAt > STALL_MS;
    if (side ? this.#furthest >= FAR_ENOUGH || hasStalled : Math.abs(yaw) < NEARLY_FRONTAL) {
      this.#step += 1;
      this.#furthest = 0;
    }
  }
}
