// Light or dark: as the system has it, until the player chooses.

import { byId } from "./dom.js";

const KEY = "minesweeper-np:theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const { dataset } = document.documentElement;

function toggle() {
  const isDark = dataset.theme ? dataset.theme === "dark" : systemIsDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(KEY, dataset.theme);
  } catch {
    // With storage switched off, the choice lasts until a reload.
  }
}

export function listenToTheme() {
  byId("theme").addEventListener("click", toggle);
  try {
    dataset.theme = localStorage.getItem(KEY) ?? "";
  } catch {
    // The system's theme stands.
  }
}
