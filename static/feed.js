// The buttons beside papers act without leaving the page, and a feed works by keyboard.
let isActing = false;

function complain(place, text) {
  place.querySelector(".complaint")?.remove();
  const notice = Object.assign(document.createElement("span"), { textContent: text });
  notice.className = "complaint";
  notice.role = "alert";
  place.append(notice);
}

// Resolves to the answer's text, or rejects with words for a person.
async function post(address, body, options = {}) {
  const headers = { "HX-Request": "true" };
  const response = await fetch(address, { method: "POST", body, headers, ...options }).catch(() => {
    throw new Error("Not saved: the site cannot be reached.");
  });
  if (response.redirected) throw new Error("Not saved: sign in again.");
  if (response.headers.has("HX-Redirect")) location.assign(response.headers.get("HX-Redirect"));
  const text = await response.text();
  if (response.ok) return text;
  const page = new DOMParser().parseFromString(text, "text/html");
  const why = page.querySelector("[data-refusal]")?.textContent ?? "Reload the page.";
  throw new Error(`Not saved. ${why}`);
}

const papersIn = (root) => [...root.querySelectorAll(".picks > li")];

const idOf = (paper) => paper?.dataset.paper;

async function act(form, button) {
  const old = button.closest("[data-swap]");
  const acted = button.closest(".picks > li");
  const passed = papersIn(old).slice(0, papersIn(old).indexOf(acted) + 1).map(idOf);
  const template = document.createElement("template");
  template.innerHTML = await post(button.formAction, new FormData(form, button));
  const fresh = template.content.firstElementChild;
  if (!fresh) return old.remove();
  const current = document.activeElement.closest(".picks > li");
  for (const each of document.querySelectorAll(".said")) each.remove();
  old.replaceWith(fresh);
  // Other interests may show the same paper.
  for (const each of papersIn(document)) if (idOf(each) === idOf(acted)) each.remove();
  if (acted && current?.isConnected) return;
  const papers = papersIn(fresh);
  const wanted = acted ? idOf(current) : button.formAction.match(/\/papers\/(\d+)\//)?.[1];
  // The order has changed, so the next paper is the best that was not yet passed.
  const next =
    papers.find((each) => idOf(each) === wanted) ??
    papers.find((each) => !passed.includes(idOf(each))) ??
    papers.at(-1);
  (next ?? fresh.querySelector(`[data-undo], [data-part="${button.dataset.part}"]`))?.focus();
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.id !== "act") return;
  event.preventDefault();
  // A second key would act on a paper that is about to move.
  if (isActing) return;
  isActing = true;
  document.body.ariaBusy = "true";
  await act(form, button).catch((error) => complain(button.parentElement, error.message));
  isActing = false;
  document.body.ariaBusy = "false";
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.closest("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const papers = papersIn(document);
  const here = target.closest(".picks > li");
  if (key === "j" || key === "k") {
    const inView = papers.find((each) => each.getBoundingClientRect().top >= 0);
    const next = here ? papers[papers.indexOf(here) + (key === "j" ? 1 : -1)] : inView;
    // Interests further down load once they come into view.
    if (!next && key === "j") document.querySelector(".feed.waiting")?.scrollIntoView();
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  } else if (event.repeat) {
    return;
  } else if (key === "u") {
    document.querySelector("[data-undo]")?.click();
  } else if (key === "n") {
    here?.closest(".feed").querySelector("[data-next]").click();
  } else if (/^[a-z]$/.test(key) || (key === "Enter" && target === here)) {
    here?.querySelector(`[data-key="${key === "Enter" ? "o" : key}"]`)?.click();
  }
});

// A note is saved when it is left, and the page does not close over an unsaved one.
for (const form of document.querySelectorAll("form[data-note]")) {
  const { note } = form.elements;
  const state = form.querySelector("output");
  const save = async () => {
    const text = note.value;
    try {
      state.value = await post(form.action, new FormData(form), { keepalive: true });
      note.defaultValue = text;
    } catch (error) {
      state.value = error.message;
    }
  };
  note.addEventListener("input", () => (state.value = ""));
  note.addEventListener("change", save);
  form.addEventListener("submit", (event) => {
    if (event.submitter?.name) return;
    event.preventDefault();
    save();
  });
  window.addEventListener("beforeunload", (event) => {
    if (note.value !== note.defaultValue && (note.matches(":focus") || state.value)) {
      event.preventDefault();
    }
  });
}
