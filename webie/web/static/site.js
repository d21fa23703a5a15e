/** Forms and buttons say in their markup what they send: data-api="METHOD /path", with data-json for fixed values. */
import { ApiError, call, request, words } from "./api.js";
import { all, clearErrors, loadPanel, on, onChoice, refresh, tell } from "./page.js";
import "./posts.js";

const TYPING_PAUSE_MS = 600;
const POLL_MS = 3000;
const timers = new WeakMap();

function afterTyping(form, work) {
  clearTimeout(timers.get(form));
  timers.set(form, setTimeout(work, TYPING_PAUSE_MS));
}

/** Checkboxes give a list, and so does a field whose data-split says where to cut it. */
function valuesOf(form) {
  const values = {};
  for (const { name, type, value, checked, dataset } of form.elements) {
    if (!name || type === "file" || (type === "radio" && !checked)) continue;
    if (type === "checkbox") values[name] = [...(values[name] ?? []), ...(checked ? [value] : [])];
    else if (dataset.split) values[name] = value.split(new RegExp(dataset.split)).map((part) => part.trim()).filter((part) => part || "keepBlank" in dataset);
    else values[name] = value;
  }
  return values;
}

/** data-then is where to go next, with {name} for a value of the answer. Without it, the page updates in place. */
async function send(element, body) {
  const { api, json, then, done } = element.dataset;
  const [method, path] = api.split(" ");
  const answer = await call(method, path, { ...JSON.parse(json ?? "{}"), ...body });
  if (element.elements) {
    clearErrors(element);
    if (JSON.stringify(body) === JSON.stringify(valuesOf(element))) delete element.dataset.dirty;
    if ("reset" in element.dataset) element.reset();
    if (!("autosave" in element.dataset)) document.activeElement.blur();
  }
  if (then) return location.assign(then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(answer[name])));
  document.getElementById("paper")?.contentWindow.location.reload();
  if ("autosave" in element.dataset) return;
  await refresh();
  if (done) tell(done);
}

async function whileBusy(button, work) {
  if (button) button.disabled = true;
  try {
    await work();
  } finally {
    if (button) button.disabled = false;
  }
}

on("submit", "form[data-api]", (form, event) => {
  event.preventDefault();
  return whileBusy(event.submitter, () => send(form, valuesOf(form)));
});

on("click", "button[data-api]", (button) => {
  clearErrors(button.closest(".record") ?? button);
  if (!button.dataset.confirm || confirm(button.dataset.confirm)) return whileBusy(button, () => send(button));
});

on("change", "input[data-upload]", async (input) => {
  const [file] = input.files;
  const query = new URLSearchParams({ name: file.name });
  input.value = "";
  clearErrors(input.form);
  await call("POST", `${input.dataset.upload}?${query}`, file);
  location.assign(input.form.dataset.then);
});

function preview(form) {
  const pairs = Object.entries(valuesOf(form)).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return loadPanel(document.getElementById("preview-panel"), `${form.dataset.preview}?${new URLSearchParams(pairs)}`);
}

on("input", "form[data-api]", (form, { target }) => {
  if (target.type === "file") return;
  form.dataset.dirty = "";
  if (form.dataset.preview) afterTyping(form, () => preview(form));
  if ("autosave" in form.dataset) afterTyping(form, () => form.requestSubmit());
});
on("change", "form[data-autosave][data-dirty]", (form) => {
  clearTimeout(timers.get(form));
  form.requestSubmit();
});

onChoice(".filters select", (select) => select.form.requestSubmit());
on("change", ".filters [type=checkbox]", (box) => box.form.requestSubmit());

// Unset filters stay out of the address.
on("formdata", "form.filters", (_, { formData }) => {
  const filled = [...formData].filter(([, value]) => value);
  new Set(formData.keys()).forEach((name) => formData.delete(name));
  filled.forEach(([name, value]) => formData.append(name, value));
});

// A link that is followed right after typing waits for the save.
on("click", "a[href]", async (link, event) => {
  const unsaved = all("[data-autosave][data-dirty]");
  if (!unsaved.length) return;
  event.preventDefault();
  for (const form of unsaved) await send(form, valuesOf(form));
  link.click();
});

on("click", "[data-filters]", (button) => button.form.classList.toggle("open"));
on("click", "[data-back]", () => history.back());

on("submit", "form.sign-in", async (form, event) => {
  event.preventDefault();
  const token = form.elements.token.value.trim();
  const options = { method: "POST", headers: { Authorization: `Bearer ${token}` } };
  const response = /^[!-~]+$/.test(token) ? await request("/api/session", options) : { status: 401 };
  if (!response.ok) throw new ApiError(response.status === 401 ? words.wrong_token : words.no_server, { field: "token" });
  const dialog = form.closest("dialog");
  if (dialog) dialog.close(); // what was typed on the page is still there
  else location.reload();
});

// Back may show a copy of the page from before a correction, with the menus as they were left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && !document.querySelector("[data-dirty], #bench")) location.reload();
});
addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-autosave][data-dirty]")) event.preventDefault();
});

async function poll() {
  if (!document.hidden && document.querySelector("[data-busy]") && !document.querySelector("dialog[open]")) await refresh();
  setTimeout(poll, POLL_MS);
}

setTimeout(poll, POLL_MS);
all("[data-load]").forEach((panel) => loadPanel(panel));
all("form[data-preview]").forEach(preview);
