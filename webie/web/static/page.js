/** What every screen shares: event handling, notices, errors beside their field, and parts that update in place. */
import { request } from "./api.js";

const NOTICE_MS = 4000;
const notice = document.getElementById("notice");
let noticeTimer;

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export function tell(text, isBad = false) {
  clearTimeout(noticeTimer);
  Object.assign(notice, { textContent: text, hidden: false, className: isBad ? "bad" : "" });
  noticeTimer = setTimeout(() => (notice.hidden = true), isBad ? 3 * NOTICE_MS : NOTICE_MS);
}

export function clearErrors(form) {
  all(".error", form).forEach((line) => line.remove());
  all("[aria-invalid]", form).forEach((input) => input.removeAttribute("aria-invalid"));
}

/** Beside the field that caused it; else at the end of the form; else as a notice. */
export function showError(error, form) {
  if (!form?.isConnected) return tell(error.message, true);
  clearErrors(form);
  const input = form.querySelector(`[name="${CSS.escape(error.field ?? form.dataset.field ?? "")}"]:not([type=hidden])`);
  input?.setAttribute("aria-invalid", "true");
  const line = Object.assign(document.createElement("span"), { className: "error", role: "alert", textContent: error.message });
  (input?.closest("label, fieldset") ?? form).append(line);
  line.scrollIntoView({ block: "nearest" });
}

/** Handle an event on any element that matches, now or later. */
export function on(type, selector, handle) {
  document.addEventListener(type, async (event) => {
    const element = event.target.closest?.(selector);
    if (!element) return;
    try {
      await handle(element, event);
    } catch (error) {
      showError(error, element.closest("form[data-api], form.sign-in, .record"));
    }
  });
}

export async function fetchHtml(address) {
  const response = await request(address);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** The slow panels come after the page, as HTML that the server has escaped. */
export async function loadPanel(panel, address = panel.dataset.load) {
  panel.dataset.load = address;
  const part = await fetchHtml(address).then(
    (html) => html.body.childNodes,
    (error) => [error.message],
  );
  if (panel.dataset.load !== address) return; // a later request has overtaken this one
  panel.replaceChildren(...part);
  delete panel.dataset.load;
}

let refreshing = Promise.resolve();
export const refreshed = () => refreshing;

/** Bring each [data-live] part up to date, but for one that holds unsaved typing. */
export function refresh() {
  refreshing = refreshing.then(async () => {
    const fresh = await fetchHtml(location.href);
    for (const old of all("[data-live]")) {
      if (!old.isConnected) continue;
      const next = fresh.getElementById(old.id);
      const isInUse = old.querySelector("[data-dirty], :is(input:not(.tick), textarea, select):focus, .tick:checked");
      if (!next || isInUse) continue;
      for (const open of all("details[id][open]", old)) fresh.getElementById(open.id)?.setAttribute("open", "");
      const panel = next.querySelector("[data-load]");
      if (panel && old.querySelector(".later")) loadPanel(old.querySelector(".later"), panel.dataset.load);
      else if (!next.isEqualNode(old)) old.replaceWith(next.cloneNode(true));
    }
    document.dispatchEvent(new CustomEvent("refreshed", { detail: fresh }));
  }).catch((error) => tell(error.message, true));
  return refreshing;
}

/** A closed menu changes at each arrow key. That is browsing: only a click or Enter is a choice. */
export function onChoice(selector, handle) {
  let isBrowsing = false;
  on("keydown", selector, (select, { key }) => {
    if (key === "Enter" && "browsed" in select.dataset) {
      delete select.dataset.browsed;
      return handle(select);
    }
    isBrowsing = key !== "Enter" && key !== " ";
    setTimeout(() => (isBrowsing = false));
  });
  on("change", selector, (select) => {
    if (isBrowsing) return void (select.dataset.browsed = "");
    delete select.dataset.browsed;
    return handle(select);
  });
}
