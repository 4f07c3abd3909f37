// A search box that picks one enrolled person out of any number.

import { api } from "../api.js";
import { reportingErrors } from "../dialogs.js";
import { el, fill } from "../dom.js";
import { debounced } from "../paged-list.js";

let pickers = 0;

/**
 * `onPick` gets `{id, name}`, or null when the box is emptied. The id is also the form value
 * called `name`. `person` is who is picked at first.
 */
export function personPicker({ label = "Person", name = "person_id", placeholder = "Search by name", person, onPick } = {}) {
  // The id tells namesakes apart.
  const caption = ({ id, name }) => `${name} (${id})`;
  const offered = new Map(person && [[caption(person), person]]);
  const options = el("datalist", { id: `people-${++pickers}` });
  const value = el("input", { type: "hidden", name, value: person?.id });
  const input = el("input", { type: "search", list: options.id, placeholder, autocomplete: "off", value: person && caption(person) });

  const suggest = reportingErrors(async () => {
    if (offered.has(input.value)) return;
    const { items } = await api.get("/api/people", { q: input.value, limit: 12 });
    items.forEach((item) => offered.set(caption(item), item));
    fill(options, items.map((item) => el("option", { value: caption(item) })));
  });

  input.addEventListener("focus", suggest);
  input.addEventListener("input", debounced(suggest));
  input.addEventListener("input", () => {
    const picked = offered.get(input.value) ?? null;
    value.value = picked?.id ?? "";
    input.setCustomValidity(picked || !input.value ? "" : "Pick a person from the list.");
    if (picked || !input.value) onPick?.(picked);
  });
  return el("div", { class: "field" }, el("label", { class: "field" }, el("span", {}, label), input), options, value);
}
