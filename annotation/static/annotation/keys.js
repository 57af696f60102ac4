// A key presses the visible control whose data-key names it.

function nameOf(event) {
  if (event.key.length > 1 || /^[a-z0-9]$/i.test(event.key)) return event.key.toLowerCase();
  // On a Cyrillic or French keyboard, the key's place counts.
  return event.code.replace(/^(Key|Digit)/, "").toLowerCase();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const name = nameOf(event);
  // A dialog that has just closed keeps the focus until the next frame, and would swallow a quick key.
  const focused = event.target.closest("dialog:not([open])") ? document.body : event.target;
  if (focused.matches("textarea")) {
    if (name === "escape") focused.blur();
    return;
  }
  const focusedControl = ["enter", "space"].includes(name) && focused.closest("a, button, summary");
  const scope = document.querySelector("dialog[open]") ?? document;
  const control = [...scope.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key.split(" ").includes(name) && element.getClientRects().length,
  );
  // A key that is held down would go on to label sentences that nobody has read.
  if (event.repeat && (control || focusedControl)) event.preventDefault();
  if (event.repeat || focusedControl || !control) return;
  event.preventDefault();
  if (control.matches("textarea")) control.focus();
  else control.click();
});

// So would the second half of a double click.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest("[data-once]")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// A mouse leaves no focus on such a button, where Enter or the space bar would press it again.
document.addEventListener("mousedown", (event) => event.target.closest("[data-once]") && event.preventDefault());
