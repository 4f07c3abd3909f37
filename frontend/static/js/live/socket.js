// A WebSocket that reconnects by itself.

const FIRST_WAIT = 250;
const LONGEST_WAIT = 3000;
const ACCESS_ENDED = 4401;
const FINAL_CODES = [1009, 4400, ACCESS_ENDED, 4404, 4409];

export class LastingSocket {
  #path;
  #handlers;
  #socket;
  #timer;
  #wait = FIRST_WAIT;

  /** `onLost()` comes before each new try, and `onEnd(reason)` when the server wants no more. */
  constructor(path, { onOpen, onMessage, onLost, onEnd }) {
    this.#path = path;
    this.#handlers = { onOpen, onMessage, onLost, onEnd };
    this.#connect();
  }

  /** False if it is not connected. */
  send(data) {
    const isOpen = this.#socket.readyState === WebSocket.OPEN;
    if (isOpen) this.#socket.send(data);
    return isOpen;
  }

  close() {
    clearTimeout(this.#timer);
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
  }

  #connect() {
    const { onOpen, onMessage, onLost, onEnd } = this.#handlers;
    const socket = (this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.#path));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#wait = FIRST_WAIT;
      onOpen?.();
    };
    socket.onmessage = ({ data }) => onMessage(data);
    socket.onclose = ({ code, reason }) => {
      if (FINAL_CODES.includes(code)) return onEnd?.(explain(code, reason));
      this.#timer = setTimeout(() => this.#connect(), this.#wait);
      this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT);
      onLost?.();
    };
  }
}

function explain(code, reason) {
  if (code === ACCESS_ENDED) return "Your access has ended: you were logged out, or the pairing was revoked.";
  return code === 1009 ? "The frames are too large. Choose a smaller size." : reason;
}
