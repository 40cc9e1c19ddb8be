// What the page says: the line under the board, problems, and news for screen readers.

import { byId, counted, grouped, setText } from "../dom.js";

const SLOW_MS = 600;
const WORKING = { text: "Working…" };
const TANGLED = "Part of the board is too tangled to solve, so more cells may be safe.";

let line = { text: "" };
let slowTimer;

/** What there is to say of a request, beyond what the board shows. */
export function newsOf({ status, deduced, exact, next }, { route, wasLost, in_block }) {
  if (wasLost) return "The server no longer has your last game, so this is a new one.";
  if (route === "next" && !next) return in_block ? "Nothing is left there." : "There is none on the board.";
  if (route !== "deduce" || status === "won" || status === "lost") return "";
  if (status === "ready") return "Nothing is certain before the first click.";
  if (deduced !== "0") return `Opened ${counted(deduced, "cell")}. ${exact ? "No other is certainly safe." : TANGLED}`;
  return exact ? "No cell is certainly safe, so the next move is a guess." : `No cell could be proved safe. ${TANGLED}`;
}

function usualLine({ status, elapsed, overlay, loss }) {
  if (status === "won") return `Cleared in ${elapsed.toFixed(1)} seconds. Press the face to play again.`;
  if (loss) return loss.message;
  return overlay?.percents ? "Each covered cell shows its chance of a mine, in percent." : "";
}

function say({ lead = "", text }) {
  setText("lead", lead && `${lead} `);
  setText("text", text);
}

/** Say a hint's `words`, or else the `news`, or else how the game stands. None hides a verdict or a warning. */
export function showMessage(state, words, news) {
  const { text } = line;
  line = words ?? { text: news || usualLine(state) };
  say(line);
  if (line.text !== text) byId("message").scrollTop = 0;
  byId("problem").hidden = true;
  byId("words").dataset.longest = line.longest || "";
  setText("note", [state.overlay?.message, words && state.loss?.message].filter(Boolean).join(" "));
}

export function showProblem(error) {
  byId("problem").hidden = false;
  setText("problem", error.message);
}

/** Say so when the server takes long, as on the first move of a huge board. */
export function showBusy(isBusy) {
  const show = (isSlow) => {
    byId("game").classList.toggle("slow", isSlow);
    say(isSlow ? WORKING : line);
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
