// Small conveniences that every page shares.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copy).select();
    // The newer clipboard API does not exist on a plain http:// address.
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}

// An upload can take minutes, and a second click would start it again.
for (const form of document.querySelectorAll("form[enctype]:not([data-downloads])")) {
  const button = form.querySelector("button");
  const caption = button.textContent;
  form.addEventListener("submit", () => {
    button.disabled = true;
    button.textContent = "Sending…";
  });
  addEventListener("pageshow", () => {
    button.disabled = false;
    button.textContent = caption;
  });
}
