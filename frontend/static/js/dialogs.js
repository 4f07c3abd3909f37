// Toasts and modal dialogs.

import { button, byId, el, field, icon } from "./dom.js";

const TOAST_ICONS = { success: "check", info: "info", warning: "alert", error: "alert" };

export function toast(text, tone = "success") {
  const node = el("div", { class: `toast ${tone}` }, icon(TOAST_ICONS[tone]), el("span", { class: "grow" }, text));
  byId("toasts").append(node);
  setTimeout(() => node.remove(), tone === "success" ? 4000 : 9000);
}

/** Wrap an event handler, so that its failure shows as a toast. */
export const reportingErrors = (handler) => async (...args) => {
  try {
    return await handler(...args);
  } catch (error) {
    toast(error.message, "error");
  }
};

/**
 * Show a modal form. `onSubmit(values)` gets its named fields; if that throws, the dialog stays
 * open and shows why. Resolves to what `onSubmit` returned (true if nothing), or to null when
 * dismissed. Without `submit` there is only a Close button; aborting `signal` closes it too.
 */
export function openDialog({ title, body, submit, onSubmit = (values) => values, danger, wide, signal }) {
  let result = null;
  const problem = el("p", { class: "notice error", role: "alert" });
  const confirm = submit && el("button", { class: `button primary ${danger ? "danger" : ""}` }, submit);
  const dismiss = button(submit ? "Cancel" : "Close", () => dialog.close());
  const form = el(
    "form",
    { class: "stack", onsubmit },
    el("h2", {}, title),
    typeof body === "string" ? el("p", {}, body) : body,
    problem,
    el("div", { class: "row end" }, dismiss, confirm),
  );
  const dialog = el("dialog", { class: wide && "wide", "aria-label": title }, form);

  async function onsubmit(event) {
    event.preventDefault();
    if (!confirm) return;
    confirm.disabled = true;
    try {
      result = (await onSubmit(Object.fromEntries(new FormData(form)))) ?? true;
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    confirm.disabled = false;
  }

  document.body.append(dialog);
  dialog.showModal();
  signal?.addEventListener("abort", () => dialog.close());
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(result);
    });
  });
}

/** Ask for one line of text, and pass it to `onSubmit`. */
export function askText({ title, label, value = "", submit = "Save", onSubmit }) {
  const input = el("input", { name: "text", value, required: true, autocomplete: "off", onfocus: () => input.select() });
  return openDialog({ title, body: field(label, input), submit, onSubmit: ({ text }) => onSubmit(text) });
}
