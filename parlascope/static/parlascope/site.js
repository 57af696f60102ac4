// Small conveniences that every page shares.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copy).select();
    // The newer clipboard API does not exist on a plain http:// address.
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}

// The server counts a form once for each visit of its page, so going Back and sending it again is a new attempt.
// It also learns who filled the form in, in case somebody else has signed in since.
let visit;
const sending = new Map(); // each pressed button, and its caption
const BLOCKED_MS = 10_000; // nothing tells a page that its request was stopped

function release(button) {
  if (sending.has(button)) button.replaceChildren(...sending.get(button));
  sending.delete(button);
}

function startVisit() {
  visit = crypto.getRandomValues(new Uint32Array(2)).join("-");
  for (const button of sending.keys()) release(button);
}

startVisit();
addEventListener("pageshow", (event) => event.persisted && startVisit());

document.addEventListener("formdata", ({ formData }) => {
  if (!formData.has("csrfmiddlewaretoken")) return;
  formData.set("page_visit", visit);
  formData.set("page_user", document.body.dataset.user);
});

// A second click would drop the first one's answer, which may show a token only once, or start an upload again.
document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (!button || event.defaultPrevented || !form.matches("[method=post]:not([data-downloads])")) return;
  if (sending.has(button)) return event.preventDefault();
  sending.set(button, [...button.childNodes]);
  const isUpload = [...form.querySelectorAll("[type=file]")].some((input) => input.files.length);
  if (isUpload) button.textContent = "Sending…";
  else setTimeout(release, BLOCKED_MS, button);
});
