// What the browser keeps for good: the theme, and whether a click on a number chords.

import { byId } from "./dom.js";

const PREFIX = "minesweeper-np:";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const { dataset } = document.documentElement;

function read(name) {
  try {
    return localStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

function write(name, value) {
  try {
    localStorage.setItem(PREFIX + name, value);
  } catch {
    // With storage switched off, the choice lasts until a reload.
  }
}

export const clickChords = () => byId("click-chords").checked;

export function listenToPreferences() {
  dataset.theme = read("theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : systemIsDark.matches;
    write("theme", (dataset.theme = isDark ? "light" : "dark"));
  });
  byId("click-chords").checked = read("click-chords") !== "false";
  byId("click-chords").addEventListener("change", () => write("click-chords", clickChords()));
}
