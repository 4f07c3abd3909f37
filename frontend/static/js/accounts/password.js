import { api } from "../api.js";
import { toast } from "../dialogs.js";
import { byId } from "../dom.js";

const form = byId("password-form");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { repeated, ...change } = Object.fromEntries(new FormData(form));
  byId("problem").textContent = "";
  try {
    if (repeated !== change.new) throw new Error("The two new passwords differ.");
    await api.post("/api/me/password", change);
    form.reset();
    toast("Your password is changed, and your other browsers are logged out.");
  } catch (error) {
    byId("problem").textContent = error.message;
  }
});
