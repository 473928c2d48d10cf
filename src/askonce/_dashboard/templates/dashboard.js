"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

function say(message) {
  const toast = one("#toast");
  toast.textContent = message;
  toast.hidden = false;
  clearTimeout(say.timer);
  say.timer = setTimeout(() => (toast.hidden = true), 8000);
}

async function post(action, query) {
  // From `location`, since fetch refuses an address that holds the password with which the page was opened.
  const response = await fetch(`${location.origin}${location.pathname}/${action}?${query}`, { method: "POST" });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error?.message ?? body.error ?? `status ${response.status}`);
  return body;
}

for (const select of all("#filters select")) select.addEventListener("change", () => select.form.submit());

// Review

const hits = all(".hit");
let saving = Promise.resolve(); // one verdict at a time, so that a correction cannot overtake its mistake
let current = hits.find((hit) => !hit.dataset.verdict) ?? hits[0];

function showProgress() {
  const marked = hits.filter((hit) => hit.dataset.verdict).length;
  one("progress").value = marked;
  one("#progress").textContent = `${marked} of ${hits.length} marked`;
  one("#next").hidden = marked < hits.length;
}

function mark(hit, verdict) {
  saving = saving
    .then(() => post("verdict", new URLSearchParams({ id: hit.dataset.id, verdict })))
    .then(() => {
      hit.dataset.verdict = verdict;
      showProgress();
      if (hit === hits.at(-1) && !one("#next").hidden) one("#next").focus();
    })
    .catch((error) => say(`Not saved: ${error.message}`));
}

function move(step) {
  const hit = hits[hits.indexOf(current) + step] ?? current;
  hit.focus({ preventScroll: true });
  hit.scrollIntoView({ block: "nearest" });
}

if (current) {
  for (const hit of hits) {
    hit.addEventListener("focusin", () => (current = hit));
    for (const button of hit.querySelectorAll("button")) button.addEventListener("click", () => mark(hit, button.value));
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const key = event.key.toLowerCase();
    const verdict = { r: "right", w: "match" }[key];
    const step = { j: 1, k: -1 }[key];
    if (verdict && !event.repeat) {
      mark(current, verdict);
      move(1);
    } else if (step) move(step);
  });
  showProgress();
  current.focus({ preventScroll: true });
}

// Purge

for (const button of all("[data-purge]")) {
  button.addEventListener("click", () => {
    const dialog = one("dialog");
    dialog.querySelector("p").textContent = button.dataset.confirm;
    dialog.returnValue = "";
    dialog.onclose = async () => {
      if (dialog.returnValue !== "delete") return;
      try {
        const { deleted } = await post("purge", button.dataset.purge);
        sessionStorage.said = `Deleted ${deleted} ${deleted === 1 ? "entry" : "entries"}.`;
        location.reload();
      } catch (error) {
        say(`Not deleted: ${error.message}`);
      }
    };
    dialog.showModal();
  });
}

if (sessionStorage.said) say(sessionStorage.said);
sessionStorage.removeItem("said");
