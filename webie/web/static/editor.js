import { call, words } from "./api.js";
import { onChoice } from "./page.js";
import { Preview } from "./preview.js";

const TYPING_PAUSE = 300; // ms
const $ = (id) => document.getElementById(id);
const AREAS = ["parse_xml", "url_xml"];
const say = (key, ...values) => words[key].replaceAll("{}", () => values.shift());
const fieldName = (field) => words[`field_${field}`] ?? field;
const rowKey = (row) => `${row.block}-${row.field}-${row.nth}`;

let page; // the open page's key and URL
let trial; // the last draft that was valid, with what it gave
let past = []; // the drafts before it
let saved; // the XML that would not be lost by leaving
let replaces; // the files that a save may write over
let working; // the fields that found something when the page was opened or last saved
let versions = []; // the earlier texts of the file
let picking; // the row that the next click on the page sets
let typed; // an edit that waits for a pause in typing
let refused; // why the selector that stands in a field is not in the draft
let queue = Promise.resolve();

const preview = new Preview($("preview"), {
  onCancel: () => pick(null),
  onPick: (clicked) => {
    const row = picking;
    pick(null);
    change(row, clicked);
  },
});

/** Strings become text nodes, so crawled text never turns into markup. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function tell(id, text, isBad = false) {
  Object.assign($(id), { textContent: text ?? "", hidden: !text }).classList.toggle("bad", isBad);
}

/** One request at a time, each built on the result of the last. */
function inTurn(place, work) {
  queue = queue.then(work).catch((error) => tell(place, error.message, true));
}

const ask = (step, body) => call("POST", `/editor/pages/${page.key}/${step}`, body);
const xmlOf = (draft) => draft.parse_xml + draft.url_xml;
const typedDraft = () => ({ name: $("name").value.trim(), parse_xml: $("parse_xml").value, url_xml: $("url_xml").value, replaces });
const hasChanges = () => page && xmlOf(typedDraft()) !== saved;
const filledFields = () => new Set(trial.rows.filter((row) => row.filled).map((row) => row.field));

/** Send the draft as typed. The answer's XML replaces only what was not typed in meanwhile. */
async function exchange(step, more = {}, { keepXml = false } = {}) {
  const draft = typedDraft();
  const answer = await ask(step, { draft, ...more });
  for (const id of AREAS) if (!keepXml && $(id).value === draft[id]) $(id).value = answer.draft[id];
  return answer;
}

const retry = async () => show(await exchange("trial", {}, { keepXml: true }));

function setXml(draft) {
  AREAS.forEach((id) => ($(id).value = draft[id] ?? $(id).value));
}

async function markSaved(draft) {
  [replaces, saved, working] = [draft.replaces, xmlOf(draft), filledFields()];
  versions = await call("GET", `/editor/versions?${new URLSearchParams({ name: draft.name })}`);
  const options = versions.map(({ saved_at }, place) => new Option(new Date(saved_at).toLocaleString(document.documentElement.lang), place));
  $("versions").replaceChildren(new Option(say("versions", versions.length), ""), ...options);
  $("versions").hidden = !versions.length;
}

/** Fetching takes seconds, so editing goes on meanwhile. */
async function checkOthers() {
  const { key } = page;
  $("others").replaceChildren(make("p", { className: "quiet" }, words.fetching));
  const urls = await call("POST", `/editor/pages/${key}/others`).catch((error) => error);
  if (key !== page.key) return;
  if (urls.length) inTurn("fault", retry);
  else $("others").replaceChildren(make("p", { className: "quiet" }, urls.message ?? words.no_others));
}

function open(path, body) {
  if (hasChanges() && !confirm(words.confirm_leave)) return;
  tell("status", words.fetching);
  inTurn("status", async () => {
    const opened = await call("POST", path, body);
    [page, past, trial, replaces] = [{ ...opened, typedUrl: $("url").value, file: body.name }, [], undefined, opened.draft.replaces];
    $("name").value = opened.draft.name;
    $("fields").replaceChildren();
    $("others").replaceChildren();
    $("check").hidden = !page.url;
    await preview.show(page.key);
    setXml(opened.draft);
    await retry();
    await markSaved(typedDraft());
    $("intro").hidden = true;
    $("bench").hidden = false;
    tell("status", "");
    if (!page.file) checkOthers();
  });
}

function change(row, how, input) {
  inTurn("fault", async () => {
    const { block, field, nth } = row;
    try {
      const next = await exchange("trial", { change: { layout: trial.layout, block, field, nth, ...how } });
      if (input?.value === how[input?.name]) delete input?.dataset.typing;
      show(next);
    } catch (error) {
      if (input) {
        refused = error;
        delete input.dataset.typing;
        input.ariaInvalid = "true";
      }
      throw error;
    }
    highlight(row);
  });
}

function afterTyping(edit) {
  clearTimeout(typed?.timer);
  typed = { edit, timer: setTimeout(finishTyping, TYPING_PAUSE) };
}

function finishTyping() {
  clearTimeout(typed?.timer);
  typed?.edit();
  typed = undefined;
}

function pick(row) {
  picking = row;
  preview.isPicking = Boolean(row);
  preview.mark("hover", []);
  $("hint").textContent = row ? say(row.field === "posts" ? "picking_posts" : "picking", fieldName(row.field)) : words.preview_note;
  $("hint").classList.toggle("picking", Boolean(row));
  for (const button of $("fields").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", Boolean(row) && button.parentElement.dataset.row === rowKey(row));
  }
}

function highlight(row) {
  const elements = trial.rows.find((each) => rowKey(each) === rowKey(row))?.elements ?? [];
  return preview.mark("hit", elements);
}

function show(next, { isUndo = false } = {}) {
  if (trial && !isUndo && xmlOf(trial.draft) !== xmlOf(next.draft)) past.push(trial.draft);
  [trial, refused] = [next, undefined];
  $("undo").disabled = !past.length;
  tell("fault", "");
  if (hasChanges()) tell("status", "");
  showRows();
  preview.mark("box", trial.rows.filter((row) => row.field === "posts").flatMap((row) => row.elements));
  $("extracted").textContent = trial.fits ? say("extracted", trial.total) : words.does_not_fit;
  $("posts").replaceChildren(...trial.faults.map((fault) => make("p", { className: "warn" }, fault)), ...trial.posts.map(postView));
  if (trial.others.length) $("others").replaceChildren(...trial.others.map(otherView));
}

function otherView({ url, total, first, empty_fields }) {
  const fault = !total ? words.does_not_fit_there : empty_fields.length && say("empty_there", empty_fields.map(fieldName).join(words.and));
  const values = first && [first.author, first.published?.slice(0, 16).replace("T", " "), first.floor && say("floor_number", first.floor)];
  return make(
    "p",
    { className: "other" },
    make("span", { className: `tag ${fault ? "bad" : "good"}` }, fault || say("extracted", total)),
    make("span", { title: url }, first?.title ?? url),
    values && make("small", { className: "quiet" }, values.filter(Boolean).join(" · ")),
  );
}

/** Rows are updated in place while they stay the same rows, so that typing is not disturbed. */
function showRows() {
  const shown = () => [...$("fields").querySelectorAll(".field")];
  if (shown().map((line) => line.dataset.row).join() !== trial.rows.map(rowKey).join()) {
    $("fields").replaceChildren(make("h3", {}, words.whole_page), ...trial.rows.flatMap(rowView));
  }
  shown().forEach((line, place) => {
    const row = trial.rows[place];
    const [output, note] = line.querySelectorAll("output, small");
    for (const input of line.querySelectorAll("input")) {
      if (input !== document.activeElement && !("typing" in input.dataset)) input.value = row[input.name];
      input.ariaInvalid = null;
    }
    if (row.regex || row.drop) line.classList.add("refined");
    output.value = row.of === null ? "" : `${row.filled}/${row.of}`;
    output.className = note.className = row.cause ? "warn" : "";
    note.textContent = row.cause ?? (row.field === "posts" ? "" : row.note);
  });
}

function inputFor(row, name, label, placeholder) {
  const input = make("input", { name, ariaLabel: label, placeholder, spellcheck: false, autocomplete: "off" });
  input.oninput = () => {
    input.dataset.typing = "";
    afterTyping(() => change(row, { [name]: input.value }, input));
  };
  input.onfocus = () => {
    input.closest(".field").classList.add("refined"); // for good: rows that closed again would move under the pointer
    highlight(row)?.scrollIntoView({ block: "nearest" });
  };
  input.onblur = finishTyping;
  return input;
}

function rowView(row) {
  const input = inputFor(row, "selector", fieldName(row.field), "XPath / css:");
  const refinements = (row.field === "posts" ? [] : ["regex", "drop"]).map((name) =>
    make("label", {}, words[name], inputFor(row, name, `${fieldName(row.field)} ${words[name]}`, words[`${name}_hint`])),
  );
  const button = make("button", { onclick: () => pick(picking === row ? null : row) }, words.pick);
  const name = make("span", {}, row.nth ? "↳" : fieldName(row.field));
  const line = make("div", { className: "field" }, name, input, make("output", {}), button, ...refinements, make("small", {}));
  line.dataset.row = rowKey(row);
  return row.field === "posts" ? [make("h3", {}, words[row.note] ?? words.each_post), line] : [line];
}

function postView(post, place) {
  const time = post.published?.slice(0, 16).replace("T", " ");
  const facts = make(
    "div",
    { className: "facts" },
    make("span", { className: "tag" }, words[post.kind]),
    post.author ? make("b", {}, post.author) : make("span", { className: "warn" }, words.no_author),
    time ? make("span", {}, time) : make("span", { className: "warn" }, words.no_time),
    post.floor && make("span", {}, say("floor_number", post.floor)),
  );
  const title = place === 0 && make("h3", {}, [post.board, post.title ?? words.untitled].filter(Boolean).join(" › "));
  return make("article", { className: "hit" }, title, facts, make("p", { className: "text" }, post.text));
}

/** What would be read worse after this save. */
function losses() {
  const filled = filledFields();
  const kept = new Set(trial.rows.filter((row) => row.selector).map((row) => row.field));
  const lost = [...working].filter((field) => kept.has(field) && !filled.has(field));
  const regexes = new Set(trial.rows.filter((row) => row.regex).map((row) => row.field));
  const elsewhere = trial.others.flatMap((other) => other.empty_fields).filter((field) => regexes.has(field));
  return [
    lost.length && say("confirm_lost", lost.map(fieldName).join(words.and)),
    elsewhere.length && say("confirm_regex", [...new Set(elsewhere)].map(fieldName).join(words.and)),
  ].filter(Boolean);
}

async function save() {
  if (refused) throw new Error(say("not_saved", refused.message));
  await retry();
  if (losses().length && !confirm([...losses(), words.confirm_save].join("\n"))) return tell("status", words.save_cancelled, true);
  let problem = "";
  if (!trial.routed && !trial.draft.url_xml.trim() && !page.has_rules) {
    tell("status", words.sampling);
    await exchange("rules").then(show, (error) => (problem = error.message));
  }
  const result = await exchange("save");
  await markSaved(result.draft);
  const paths = result.paths.map((path) => path.split(/[\\/]/).slice(-2).join("/")).join(words.and);
  if (result.in_force) tell("status", say("saved", paths));
  else tell("status", `${say("saved_only", paths)}\n${problem}`, true);
}

$("open").onsubmit = (event) => {
  event.preventDefault();
  open("/editor/pages", { url: $("url").value });
};
$("file").onchange = ({ target }) => {
  const [file] = target.files;
  // An address left from another page may not be this file's.
  const isLeftOver = $("url").value && $("url").value === page?.typedUrl && file.name !== page.file;
  if (isLeftOver && !confirm(say("confirm_address", page.typedUrl))) $("url").value = "";
  open(`/editor/uploads?${new URLSearchParams({ name: file.name, url: $("url").value })}`, file);
  target.value = "";
};
$("tabs").onclick = ({ target }) => {
  for (const tab of target.dataset.tab ? $("tabs").children : []) {
    $(tab.dataset.tab).hidden = tab !== target;
    tab.ariaCurrent = tab === target ? "true" : null;
  }
};
for (const area of AREAS.map($)) {
  area.oninput = () => afterTyping(() => inTurn("fault", retry));
  area.onblur = finishTyping;
}
$("undo").onclick = () =>
  inTurn("fault", async () => {
    if (!past.length) return;
    setXml(past.pop());
    show(await exchange("trial"), { isUndo: true });
  });
$("check").onclick = checkOthers;
onChoice("#versions", (select) => {
  const version = versions[select.value];
  select.value = "";
  if (!version) return;
  inTurn("fault", () => {
    setXml(version);
    return retry();
  });
});
$("saving").onsubmit = (event) => {
  event.preventDefault();
  finishTyping();
  inTurn("status", save);
};
addEventListener("keydown", ({ key }) => key === "Escape" && pick(null));
addEventListener("beforeunload", (event) => hasChanges() && event.preventDefault());
// A link from the dashboard opens its page at once. One from elsewhere only fills in the address.
if ($("url").value && document.referrer.startsWith(`${location.origin}/`)) $("open").requestSubmit();
