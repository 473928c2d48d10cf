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

async function post(action, query, text) {
  // From `location`, since fetch refuses an address that holds the password with which the page was opened.
  const url = `${location.origin}${location.pathname}/${action}?${query}`;
  const response = await fetch(url, { method: "POST", body: text });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error?.message ?? body.error ?? `status ${response.status}`);
  return body;
}

for (const select of all("#filters select")) select.addEventListener("change", () => select.form.submit());
// Back restores what was last chosen, which is not what this page shows.
addEventListener("pageshow", () => one("#filters").reset());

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

function inView(hit) {
  const { top, bottom } = hit.querySelector(".question").getBoundingClientRect();
  return bottom > one(".bar").getBoundingClientRect().bottom && top < innerHeight;
}

// The keys act on the outlined card, so the outline follows the scrolling.
function follow() {
  if (!inView(current)) hits.find(inView)?.focus({ preventScroll: true });
}

function move(step) {
  const hit = hits[hits.indexOf(current) + step] ?? current;
  hit.focus({ preventScroll: true });
  hit.scrollIntoView({ block: hit.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

if (current) {
  for (const hit of hits) {
    hit.addEventListener("focusin", () => (current = hit));
    for (const button of hit.querySelectorAll("button")) button.addEventListener("click", () => mark(hit, button.value));
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const key = event.key.toLowerCase();
    const verdict = { r: "right", w: "match", a: "answer" }[key];
    const step = { j: 1, k: -1 }[key];
    if (verdict || step) follow();
    if (verdict && !event.repeat) {
      if (!inView(current)) return move(0);
      mark(current, verdict);
      move(1);
    } else if (step) move(step);
  });
  addEventListener("scroll", follow);
  showProgress();
  current.focus({ preventScroll: true });
}

// Answers

function confirmAction(button) {
  const { action, query, confirm } = button.dataset;
  const [dialog, form, proceed, failure] = ["dialog", "dialog form", "#proceed", "dialog [role=alert]"].map(one);
  const correcting = action === "correct";
  const answer = button.closest(".stored")?.querySelector(".answer");
  form.reset();
  one("#confirm").textContent = confirm;
  one("fieldset").hidden = one("fieldset").disabled = !correcting;
  form.elements.text.value = answer?.textContent ?? "";
  proceed.textContent = correcting ? "Save correction" : "Delete";
  proceed.classList.toggle("red", !correcting);
  failure.hidden = true;
  one("#cancel").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    proceed.disabled = true;
    try {
      const { text, ttl } = form.elements;
      const done = await (correcting ? post(action, `${query}&ttl=${ttl.value}`, text.value) : post(action, query));
      const count = done.corrected ?? done.deleted;
      sessionStorage.said = `${correcting ? "Corrected" : "Deleted"} ${count} ${count === 1 ? "wording" : "wordings"}.`;
      location.reload();
    } catch (error) {
      failure.textContent = `Not done: ${error.message}`; // the dialog stays, with what was typed
      failure.hidden = false;
    }
    proceed.disabled = false;
  };
  dialog.showModal();
}

for (const button of all("[data-action]")) button.addEventListener("click", () => confirmAction(button));

if (sessionStorage.said) say(sessionStorage.said);
sessionStorage.removeItem("said");
