// Follow the system's light or dark setting. This runs before the page is drawn, so nothing flashes.
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const applyTheme = () => (document.documentElement.dataset.bsTheme = prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", applyTheme);
applyTheme();
