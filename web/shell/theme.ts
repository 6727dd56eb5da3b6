// Light or dark: the system's choice, until the user makes one.
import { Store } from "./store";

const THEME_KEY = "mfmasim-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

export const isDark = new Store(false);

function apply() {
  const chosen = localStorage.getItem(THEME_KEY);
  const dark = chosen ? chosen === "dark" : system.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  isDark.set(dark);
}

export function switchTheme() {
  localStorage.setItem(THEME_KEY, isDark.value ? "light" : "dark");
  apply();
}

system.addEventListener("change", apply);
apply();
