/**
 * Follows the system's light or dark theme, and lets `button` switch it. The dark theme is the class `dark` on the
 * root element; every colour of the views is a CSS variable, so nothing needs redrawing.
 * @param {HTMLElement} button
 */
export function setUpTheme(button) {
  const classes = document.documentElement.classList;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (/** @type {boolean} */ isDark) => {
    classes.toggle("dark", isDark);
    button.setAttribute("aria-pressed", String(isDark));
  };
  button.addEventListener("click", () => setDark(!classes.contains("dark")));
  prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
  setDark(prefersDark.matches);
}
