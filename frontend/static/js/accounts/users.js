import { api } from "../api.js";
import { openDialog, toast } from "../dialogs.js";
import { badge, byId, el, field, iconButton } from "../dom.js";
import { timeElement } from "../format.js";
import { PagedList } from "../paged-list.js";

const ROLES = { viewer: "Viewer", operator: "Operator", administrator: "Administrator" };
const { ownId, passwordHelp } = byId("frame").dataset;

const list = new PagedList({
  container: byId("rows"),
  frame: byId("frame"),
  path: "/api/users",
  render: (user) =>
    el(
      "tr",
      {},
      el(
        "td",
        {},
        el(
          "div",
          { class: "row" },
          el("strong", {}, user.username),
          isOwn(user) && badge("you", "info"),
          !user.has_password && badge("tokens only"),
          !user.is_active && badge("disabled", "warning"),
        ),
      ),
      el("td", {}, ROLES[user.role]),
      el("td", { class: "wide-only" }, user.last_login ? timeElement(user.last_login) : "never"),
      el("td", { class: "actions" }, iconButton("edit", `Edit ${user.username}`, () => edit(user))),
    ),
});

const isOwn = (user) => String(user.id) === ownId;

function roleField(current) {
  const options = Object.entries(ROLES).map(([value, name]) => el("option", { value, selected: value === current }, name));
  return field("Role", el("select", { name: "role" }, options));
}

const passwordInput = (required) => el("input", { type: "password", name: "password", autocomplete: "new-password", required });

async function edit(user) {
  const active = el("input", { type: "checkbox", role: "switch", name: "active", checked: user.is_active });
  const saved = await openDialog({
    title: `Edit ${user.username}`,
    body: [
      roleField(user.role),
      !isOwn(user) && field("New password", passwordInput(false), "Leave it empty to keep the present one."),
      el("label", { class: "check" }, active, "Enabled: may log in, and use tokens and paired cameras"),
    ],
    submit: "Save",
    onSubmit: ({ role, password }) =>
      api.patch(`/api/users/${user.id}`, { role, is_active: active.checked, password: password || null }),
  });
  if (!saved) return;
  if (isOwn(user)) location.assign("/account/");
  else list.reload();
}

byId("add").addEventListener("click", async () => {
  const user = await openDialog({
    title: "Add a user",
    body: [
      field("Username", el("input", { name: "username", required: true, autocomplete: "off", autocapitalize: "none" })),
      roleField("viewer"),
      field("Password", passwordInput(true), passwordHelp),
    ],
    submit: "Add",
    onSubmit: (values) => api.post("/api/users", values),
  });
  if (!user) return;
  toast(`${user.username} can now log in.`);
  list.reload();
});
