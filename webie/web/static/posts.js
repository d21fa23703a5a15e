/** Lists of posts: labels, marks and picks for the brief, singly or in bulk, by mouse or keyboard. */
import { call, words } from "./api.js";
import { all, on, onChoice, refresh, refreshed, tell } from "./page.js";

const KEYS = { r: "read", s: "starred", n: "irrelevant", g: "spam", b: "picked" };
const items = (root) => all("[data-post]", root);
const ticked = () => items().filter((item) => item.querySelector(".tick")?.checked);
const buttonOf = (item, mark) => item.querySelector(`[data-mark="${mark}"]`);
let changing = Promise.resolve();

/** One change at a time, so that quick keys are applied in their order. */
function inTurn(work) {
  const done = changing.then(work);
  changing = done.then(() => void refresh(), () => {});
  return done;
}

onChoice("select.label", (select) => {
  const label = select.value === "model" ? null : select.value;
  return inTurn(async () => {
    try {
      const { sentiment } = await call("PUT", `/posts/${select.closest("[data-post]").dataset.post}/sentiment`, { label });
      select.dataset.label = sentiment ?? "";
    } finally {
      select.value = select.dataset.label;
    }
  });
});
on("focusout", "select.label[data-browsed]", (select) => {
  delete select.dataset.browsed;
  select.value = select.dataset.label;
});

/** Set the mark on all of these, or clear it if all have it. A post's folded copies go with it. */
function toggle(chosen, mark) {
  return inTurn(async () => {
    const targets = chosen.filter((item) => buttonOf(item, mark));
    if (!targets.length) return tell(words.choose_posts);
    const value = !targets.every((item) => buttonOf(item, mark).ariaPressed === "true");
    if (mark === "picked") {
      for (const { dataset } of targets) await call(value ? "PUT" : "DELETE", `/picks/post/${dataset.post}`, {});
    } else {
      const posts = targets.flatMap(({ dataset }) => [dataset.post, ...(dataset.copies?.split(" ") ?? [])]).map(Number);
      await call("PUT", "/marks", { posts, topic: targets[0].dataset.topic ?? null, [mark]: value });
    }
    targets.forEach((item) => (buttonOf(item, mark).ariaPressed = value));
  });
}

on("click", "[data-post] [data-mark]", (button) => toggle([button.closest("[data-post]")], button.dataset.mark));
on("click", ".bulk [data-mark]", (button) => toggle(ticked(), button.dataset.mark));
on("change", "#tick-all", (box) => all(".tick").forEach((tick) => (tick.checked = box.checked)));

/** Opening a post marks it as read. */
on("click", "[data-post] h3 a", async (link, event) => {
  const item = link.closest("[data-post]");
  if (buttonOf(item, "read")?.ariaPressed !== "false") return;
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (isPlain) event.preventDefault();
  await toggle([item], "read").finally(() => isPlain && location.assign(link.href));
});

on("keydown", "body", (_, event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input:not([type=checkbox]), textarea, select")) return;
  const list = items();
  const current = target.closest("[data-post]");
  if (key === "j" || key === "k") {
    const place = current ? list.indexOf(current) + (key === "j" ? 1 : -1) : 0;
    list[place]?.focus({ preventScroll: true });
    list[place]?.scrollIntoView({ block: "nearest" });
  } else if (key === "x") current?.querySelector(".tick")?.click();
  else if (key === "o" || (key === "Enter" && target === current)) current?.querySelector("h3 a")?.click();
  else if (key in KEYS && document.querySelector("[data-mark]")) {
    return toggle(ticked().length ? ticked() : current ? [current] : [], KEYS[key]);
  }
});

// A post that was changed may have left the list, and those after it moved up. Next starts at the first one not shown.
document.addEventListener("refreshed", ({ detail: fresh }) => {
  const [next, freshPager] = [document.querySelector("[rel=next]"), fresh.querySelector(".pager")];
  if (!next || !items().length || !document.getElementById("total")) return;
  const offset = Number(next.closest(".pager").dataset.offset);
  const shown = new Set(items().map((item) => item.dataset.post));
  const freshItems = Number(freshPager?.dataset.offset ?? 0) === offset ? items(fresh) : [];
  const lastShown = freshItems.findLastIndex((item) => shown.has(item.dataset.post));
  const address = new URL(next.href);
  address.searchParams.set("offset", offset + lastShown + 1);
  next.href = address;
});
on("click", "a[rel=next]", async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await changing;
  await refreshed();
  location.assign(link.href);
});
