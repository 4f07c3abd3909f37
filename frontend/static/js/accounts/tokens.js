import { api } from "../api.js";
import { askText, openDialog, reportingErrors, toast } from "../dialogs.js";
import { button, byId, el, emptyState, field, iconButton } from "../dom.js";
import { timeElement } from "../format.js";
import { PagedList } from "../paged-list.js";

const list = new PagedList({
  container: byId("rows"),
  frame: byId("frame"),
  path: "/api/tokens",
  empty: () => emptyState({ icon: "key", title: "No tokens yet", text: "Make one for each program that calls the API." }),
  render: (token) =>
    el(
      "tr",
      {},
      el("td", {}, el("strong", {}, token.label)),
      el("td", {}, token.username),
      el("td", { class: "wide-only" }, timeElement(token.created)),
      el("td", { class: "wide-only" }, token.last_used ? timeElement(token.last_used) : "never"),
      el("td", { class: "actions" }, iconButton("trash", `Revoke ${token.label}`, () => revoke(token))),
    ),
});

async function revoke(token) {
  await openDialog({
    title: "Revoke this token?",
    body: `Programs that use “${token.label}” lose access at once.`,
    submit: "Revoke",
    danger: true,
    onSubmit: () => api.delete(`/api/tokens/${token.id}`),
  });
  list.reload();
}

function reveal(secret) {
  const input = el("input", { value: secret, readonly: true, onfocus: () => input.select() });
  const copy = reportingErrors(async () => {
    await navigator.clipboard.writeText(secret);
    toast("The token is copied.");
  });
  openDialog({
    title: "Your new token",
    body: [
      field("Token", input, "Copy it now: it is not shown again."),
      // Browsers offer the clipboard only on HTTPS and localhost.
      navigator.clipboard && button("Copy", copy, { kind: "primary", icon: "copy" }),
    ],
  });
}

byId("add").addEventListener("click", async () => {
  const token = await askText({
    title: "New token",
    label: "What is it for?",
    submit: "Create",
    onSubmit: (label) => api.post("/api/tokens", { label }),
  });
  if (!token) return;
  list.reload();
  reveal(token.secret);
});
