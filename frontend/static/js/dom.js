// Builds DOM nodes. Strings always become text, so nothing that a user typed can become markup.

const SVG = "http://www.w3.org/2000/svg";
const ICONS = new URL("../icons.svg", import.meta.url).pathname;

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The Content-Security-Policy forbids the style attribute, but not the style object.
    else if (name === "style") Object.entries(value).forEach((rule) => node.style.setProperty(...rule));
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** Replace a node's children. Arrays are flattened; null, undefined and false are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

/** el("a", { class: "button", href, onclick }, icon("plus"), "Add") */
export const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) => build(document.createElementNS(SVG, tag), attributes, children);

export const icon = (name) => svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `${ICONS}#${name}` }));

export const byId = (id) => document.getElementById(id);

export const badge = (text, tone = "") => el("span", { class: `badge ${tone}` }, text);

export const button = (label, onclick, { kind = "", icon: name } = {}) =>
  el("button", { type: "button", class: `button ${kind}`, onclick }, name && icon(name), label);

export const iconButton = (name, label, onclick, kind = "quiet") =>
  el("button", { type: "button", class: `button small icon-only ${kind}`, title: label, "aria-label": label, onclick }, icon(name));

export const field = (label, control, help) =>
  el("label", { class: "field" }, el("span", {}, label), control, help && el("small", {}, help));

export const emptyState = ({ icon: name = "info", title, text, action, kind = "" }) =>
  el("div", { class: `state ${kind}` }, icon(name), el("strong", {}, title), text && el("p", {}, text), action);

export const loadingState = (text = "Loading…") =>
  el("div", { class: "state", role: "status" }, el("span", { class: "spinner" }), el("p", {}, text));

export const errorState = (error, retry) =>
  emptyState({
    kind: "error",
    icon: "alert",
    title: "That did not work",
    text: error.message,
    action: retry && button("Try again", retry, { icon: "retry" }),
  });
