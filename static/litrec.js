// Refuse an upload that is over the limits before a single byte is sent.
for (const input of document.querySelectorAll("input[data-most-bytes]")) {
  input.addEventListener("change", () => {
    const { mostBytes, mostFiles, tooLarge } = input.dataset;
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    const isOver = bytes > Number(mostBytes) || input.files.length > Number(mostFiles);
    input.setCustomValidity(
      isOver ? (tooLarge ?? "This is over the limit. Upload it in parts, or use litrec import.") : "",
    );
    input.reportValidity();
  });
}

// A long upload says that it is under way, and cannot be sent twice.
for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  if (!button) continue;
  const label = button.textContent;
  const show = (isBusy) => {
    button.disabled = isBusy;
    button.textContent = isBusy ? form.dataset.busy : label;
  };
  form.addEventListener("submit", () => show(true));
  window.addEventListener("pageshow", () => show(false));
}

// On the document, since a live page replaces its forms.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// `maxlength` would cut a pasted text short without a word.
for (const area of document.querySelectorAll("textarea[data-most-characters]")) {
  area.addEventListener("input", () => {
    const isOver = [...area.value].length > Number(area.dataset.mostCharacters);
    area.setCustomValidity(isOver ? "This is over the limit. Annotate it in parts." : "");
  });
}

// Entity types are switched off for every page in this browser.
const HIDDEN_TYPES = "litrec-hidden-types";
const switches = [...document.querySelectorAll(".legend input")];
let entities = [];
let addresses = new Map();
let hiddenTypes = new Set();

function showEntities() {
  for (const box of switches) box.checked = !hiddenTypes.has(box.dataset.type);
  // Outer entities come first, so the text of a hidden one can lead to the one around it.
  for (const { element, title, links } of entities) {
    const isOff = [...element.classList].some((name) => hiddenTypes.has(name));
    element.classList.toggle("off", isOff);
    isOff ? element.removeAttribute("title") : element.setAttribute("title", title);
    const address = addresses.get(element.closest(".entity:not(.off)"));
    for (const link of links) address ? (link.href = address) : link.removeAttribute("href");
  }
}

function findEntities() {
  entities = [...document.querySelectorAll(".entity")].map((element) => ({
    element,
    title: element.title,
    links: [...element.querySelectorAll(":scope > a")],
  }));
  addresses = new Map(entities.map(({ element, links }) => [element, links[0]?.href]));
  recallTypes();
}

function recallTypes() {
  try {
    hiddenTypes = new Set(JSON.parse(localStorage.getItem(HIDDEN_TYPES)));
  } catch {
    // Without storage, the switches still work on this page.
  }
  showEntities();
}

for (const box of switches) {
  box.addEventListener("change", () => {
    box.checked ? hiddenTypes.delete(box.dataset.type) : hiddenTypes.add(box.dataset.type);
    showEntities();
    localStorage.setItem(HIDDEN_TYPES, JSON.stringify([...hiddenTypes]));
  });
}
findEntities();
document.addEventListener("litrec:entities", findEntities);
window.addEventListener("pageshow", (event) => event.persisted && recallTypes());
