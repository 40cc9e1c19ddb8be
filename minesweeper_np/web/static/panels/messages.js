// What the page says: the line under the board, problems, and news for screen readers.

import { byId, counted, grouped, setText } from "../dom.js";

const SLOW_MS = 600;
const WORKING = "Working…";

let line = "";
let slowTimer;

/** What there is to say of a request, beyond what the board shows. */
export function newsOf({ status, deduced, next }, { route, wasLost }) {
  if (wasLost) return "The server no longer has your last game, so this is a new one.";
  if (route === "next" && !next) return "There is none on the board.";
  if (route !== "deduce" || status === "won") return "";
  if (status === "ready") return "Nothing is certain before the first click.";
  if (deduced === "0") return "No cell could be proved safe, so the next move is a guess.";
  return `Opened ${counted(deduced, "cell")}. No other could be proved safe.`;
}

function usualLine({ status, elapsed, overlay, loss }) {
  if (status === "won") return `Cleared in ${elapsed.toFixed(1)} seconds. Press the face to play again.`;
  if (loss) return loss.message;
  if (!overlay) return "";
  const key = overlay.percents && "Each covered cell shows its chance of a mine, in percent.";
  return [key, overlay.message].filter(Boolean).join(" ");
}

/** Say `words`, or if there are none, how the game stands. */
export function showMessage(state, words) {
  byId("problem").hidden = true;
  line = words || usualLine(state);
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
