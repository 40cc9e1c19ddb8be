// What the page says: the line under the board, problems, and news for screen readers.

import { byId, grouped, setText } from "./dom.js";

const SLOW_MS = 600;
const WORKING = "Working…";

let line = "";
let slowTimer;

function lineFor({ status, elapsed, overlay }, cause, hint) {
  if (cause.wasLost) return "The server no longer has your last game, so this is a new one.";
  if (hint) return hint.message;
  if (status === "won") return `Cleared in ${elapsed.toFixed(1)} seconds. Press the face to play again.`;
  if (status === "lost") return "That was a mine. Press the face to play again.";
  if (overlay) return overlay.message ?? "Each covered cell shows its chance of a mine, in percent.";
  return "";
}

export function showMessage(state, cause, hint) {
  byId("problem").hidden = true;
  line = lineFor(state, cause, hint);
  setText("message", line);
}

export function showProblem(error) {
  byId("problem").hidden = false;
  setText("problem", error.message);
}

/** Say so when the server takes long, as on the first move of a huge board. */
export function showBusy(isBusy) {
  const show = (isSlow) => {
    byId("game").classList.toggle("slow", isSlow);
    setText("message", isSlow ? WORKING : line);
  };
  byId("board").setAttribute("aria-busy", isBusy);
  clearTimeout(slowTimer);
  if (isBusy) slowTimer = setTimeout(show, SLOW_MS, true);
  else show(false);
}

/** Tell a screen reader what is now on the cell, and how many cells a move opened. */
export function speak(element, opened = 0n) {
  const label = element?.getAttribute("aria-label") ?? "";
  setText("spoken", opened > 1n ? `${label}. Opened ${grouped(opened)} cells.` : label);
}
