// Refuse an upload that is over the limits before a single byte is sent.
for (const input of document.querySelectorAll("input[data-most-bytes]")) {
  input.addEventListener("change", () => {
    const { mostBytes, mostFiles } = input.dataset;
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    const isOver = bytes > Number(mostBytes) || input.files.length > Number(mostFiles);
    input.setCustomValidity(
      isOver ? "This is over the limit. Upload it in parts, or use litrec import." : "",
    );
    input.reportValidity();
  });
}

// A long upload says that it is under way, and cannot be sent twice.
for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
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
