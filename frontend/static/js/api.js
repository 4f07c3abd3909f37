// Calls the JSON API with the session cookie.

const UNREACHABLE = "The server cannot be reached. Check that it is running, then try again.";
const BY_STATUS = {
  401: "You are logged out. Reload the page to log in again.",
  403: "Your account is not allowed to do that.",
  413: "The file is too large.",
};

/** `status` is 0 when no answer came. `body` is the parsed answer, if it was JSON. */
export class ApiError extends Error {
  constructor(status, body) {
    super(explain(status, body?.detail));
    this.status = status;
    this.body = body;
  }
}

function explain(status, detail) {
  if (status === 0) return UNREACHABLE;
  if (Array.isArray(detail)) return detail.map((problem) => `${problem.loc.at(-1)}: ${problem.msg}`).join("; ");
  if (status === 401) return BY_STATUS[401];
  return detail ?? BY_STATUS[status] ?? `The server answered with error ${status}.`;
}

/** XMLHttpRequest, because fetch cannot report an upload's progress. */
function send(method, path, body, { onProgress, signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", document.querySelector("meta[name=csrf-token]").content);
    if (typeof body === "string") request.setRequestHeader("Content-Type", "application/json");
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () =>
      request.status < 400 ? resolve(request.response) : reject(new ApiError(request.status, request.response));
    request.onerror = () => reject(new ApiError(0));
    request.onabort = () => reject(signal?.reason ?? new ApiError(0));
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

const filledIn = (values) => Object.entries(values).filter(([, value]) => (value ?? "") !== "");

/** The path with a query string. Empty values are left out. */
export function withQuery(path, query = {}) {
  const search = new URLSearchParams(filledIn(query)).toString();
  return search ? `${path}?${search}` : path;
}

export const api = {
  get: (path, query, options) => send("GET", withQuery(path, query), undefined, options),
  post: (path, data) => send("POST", path, JSON.stringify(data)),
  put: (path, data) => send("PUT", path, JSON.stringify(data)),
  patch: (path, data) => send("PATCH", path, JSON.stringify(data)),
  delete: (path) => send("DELETE", path),
};

/** POST a multipart form. `options.onProgress` gets 0 to 1, and `options.signal` cancels. */
export function upload(path, fields, options) {
  const form = new FormData();
  for (const [name, value] of filledIn(fields)) form.append(name, value);
  return send("POST", path, form, options);
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const isFinished = (job) => ["done", "failed", "cancelled"].includes(job.status);

/** GET `path` until `until(answer)`, and return that answer. It outlasts a server's restart. */
export async function poll(path, onUpdate, { until = isFinished, interval = 1000, signal } = {}) {
  while (!signal?.aborted) {
    const answer = await api.get(path).catch((error) => {
      if (error.status >= 400 && error.status < 500) throw error;
    });
    if (answer && !signal?.aborted) {
      onUpdate(answer);
      if (until(answer)) return answer;
    }
    await sleep(interval);
  }
}
