// The screening page. A decision is kept in the browser until the site has it. Its key makes
// sending it again harmless.
const desk = document.querySelector("#desk");
const [card, saving, undo, progress] = ["card", "saving", "undo", "progress"].map((id) =>
  document.getElementById(id),
);
const fields = ["note", "tags"].map((id) => document.getElementById(id));
const { url, member, mode, stage } = desk.dataset;
const UNSAVED = `litrec-unsaved-${member}-`;
const RETRY_MS = 1500;
const TIMEOUT_MS = 20000;
// Nobody reads a record this quickly, so such a press was meant for the one before.
const READING_MS = 200;
const PROGRESS_MS = 3000;

let shown = { record: desk.dataset.record };
let shownAt = 0;
let pending = 0;
let isDeciding = true;
let queue = Promise.resolve();
let progressTimer;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const newKey = () =>
  Date.now().toString(36) + crypto.getRandomValues(new Uint32Array(3)).join("-");

function say(text, isUnsaved = false) {
  saving.textContent = text;
  saving.classList.toggle("unsaved", isUnsaved);
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    // Without storage, a decision is still sent again for as long as the page is open.
  }
}

// Resolves once the site has either done it or refused it.
async function deliver(request) {
  const token = document.querySelector("#act [name=csrfmiddlewaretoken]").value;
  const body = new URLSearchParams({ ...request, csrfmiddlewaretoken: token });
  const isChange = Boolean(request.key);
  for (;;) {
    let why = "the site cannot be reached. This page keeps trying.";
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await fetch(url, { method: "POST", body, signal });
      const text = await response.text();
      if (response.redirected || response.status === 403) {
        why = "reload this page and sign in. It is then sent again.";
      } else if (response.status < 500) {
        return { isDone: response.ok, text };
      }
    } catch {
      // Tried again below.
    }
    say(isChange ? `Not saved yet: ${why}` : `No record: ${why}`, true);
    await pause(RETRY_MS);
  }
}

async function showProgress() {
  const response = await fetch(desk.dataset.progress).catch(() => null);
  if (response?.ok && !response.redirected) progress.innerHTML = await response.text();
}

function show(html) {
  // What was typed while the site was being asked belongs to the record that is leaving.
  const typed = changedFields();
  if (Object.keys(typed).length) send({ action: "remark" });
  card.innerHTML = html;
  const before = shown.record;
  shown = card.firstElementChild.dataset;
  if (shown.record !== before) {
    shownAt = performance.now();
    for (const field of fields) field.defaultValue = field.value;
    if (fields.includes(document.activeElement)) document.activeElement.blur();
    if (desk.getBoundingClientRect().top < 0 || matchMedia("(max-width: 50rem)").matches) desk.scrollIntoView();
  }
  for (const field of fields) {
    field.value = field.defaultValue = (shown.record === before ? typed[field.id] : null) ?? shown[field.id];
    field.disabled = !shown.record;
  }
  for (const button of desk.querySelectorAll("[data-verdict], #skip")) {
    button.disabled = !shown.record || (shown.final && button.dataset.verdict === "maybe");
  }
  undo.disabled = !shown.undoes;
  say(shown.said);
  document.dispatchEvent(new Event("litrec:entities"));
  if ("waiting" in shown) setTimeout(() => shown.record || send({}), RETRY_MS);
  progressTimer ??= setTimeout(
    () => ((progressTimer = null), showProgress()),
    progress.firstChild && shown.record ? PROGRESS_MS : 0,
  );
}

function enqueue(request) {
  const name = UNSAVED + request.key;
  if (request.key) withStorage((kept) => kept.setItem(name, JSON.stringify(request)));
  pending += Boolean(request.key);
  return (queue = queue.then(async () => {
    const { isDone, text } = await deliver(request);
    withStorage((kept) => kept.removeItem(name));
    pending -= Boolean(request.key);
    if (!isDone) {
      const page = new DOMParser().parseFromString(text, "text/html");
      const why = page.querySelector("[data-refusal]")?.textContent ?? "Reload the page.";
      say(`Not saved. ${why}`, true);
    } else if (text) {
      show(text);
    } else {
      for (const field of fields) {
        if (request.record === shown.record) field.defaultValue = request[field.id] ?? field.defaultValue;
      }
      say(shown.said ?? "");
    }
    return isDone;
  }));
}

function changedFields() {
  const changed = fields.filter((field) => field.value !== field.defaultValue);
  return Object.fromEntries(changed.map((field) => [field.id, field.value]));
}

function send(request) {
  const key = request.action && { key: newKey() };
  return enqueue({ mode, stage, record: shown.record, ...changedFields(), ...key, ...request });
}

desk.addEventListener("click", async (event) => {
  const button = event.target.closest(".verdicts button");
  // Otherwise the space bar, meant to scroll, would press it again.
  if (event.detail) button?.blur();
  if (!button || isDeciding || event.detail > 1) return;
  const { verdict, reason = "" } = button.dataset;
  isDeciding = true;
  desk.ariaBusy = "true";
  const slow = setTimeout(() => saving.matches(".unsaved") || say("Not saved yet …", true), 1000);
  if (verdict) await send({ action: "decide", verdict, reason, final: shown.final, seen: shown.seen });
  else await send(button === undo ? { action: "undo", undoes: shown.undoes } : {});
  clearTimeout(slow);
  await pause(shownAt + READING_MS - performance.now());
  isDeciding = false;
  desk.ariaBusy = "false";
});

for (const field of fields) {
  field.addEventListener("change", () => field.value !== field.defaultValue && send({ action: "remark" }));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (fields.includes(target)) {
    if (key === "Escape" || (key === "Enter" && target.id === "tags")) target.blur();
  } else if (/^\w$/.test(key) && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) {
    const control = desk.querySelector(`[data-key="${key.toLowerCase()}"]`);
    if (!control) return key === "e" && say("A full text is excluded with a reason: press its number.");
    event.preventDefault();
    fields.includes(control) ? control.focus() : control.click();
  }
});

window.addEventListener("beforeunload", (event) => {
  if (pending || Object.keys(changedFields()).length) event.preventDefault();
});

// What an earlier page could not send goes first, the oldest first.
const earlier = withStorage((kept) =>
  Object.keys(kept)
    .filter((name) => name.startsWith(UNSAVED))
    .sort()
    .map((name) => JSON.parse(kept.getItem(name))),
);
const resent = await Promise.all((earlier ?? []).map((each) => enqueue({ ...each, resent: 1 })));
const complaint = resent.includes(false) && "An earlier decision was refused, and is not saved.";
await send({});
if (complaint) say(complaint, true);
isDeciding = false;
desk.ariaBusy = "false";
