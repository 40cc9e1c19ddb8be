// Choosing a board: the presets, the given one, a custom size, and no guessing.

import { byId, setText } from "../dom.js";

const SIZES = ["rows", "cols", "mines"];
const SETTINGS = [...SIZES, "first_click"];
const dialog = byId("custom-dialog");
const fields = byId("custom-form").elements;
const noGuess = byId("no-guess");
const presetButtons = new Map();

let current = null;
let request = null; // calls off the custom board that is being checked

/** Mark the board being played. */
export function drawChooser(board) {
  current = board;
  const preset = [...presetButtons].find(([, preset]) => SETTINGS.every((name) => preset[name] === board[name]));
  const chosen = board.given ? byId("given") : (preset?.[0] ?? byId("custom"));
  for (const button of byId("boards").children) button.ariaPressed = button === chosen;
  noGuess.checked = board.no_guess;
  noGuess.disabled = board.given;
}

export function closeCustom() {
  request?.abort();
  dialog.close();
}

function openCustom() {
  for (const name of SETTINGS) fields[name].value = current[name];
  fields.no_guess.checked = current.no_guess;
  setText("custom-problem", "");
  dialog.showModal();
}

function customBoard() {
  // JSON would give a longer number an exponent, and the server would then call it no integer.
  const numberIn = (name) => Math.min(fields[name].valueAsNumber, Number.MAX_SAFE_INTEGER);
  const sizes = Object.fromEntries(SIZES.map((name) => [name, numberIn(name)]));
  return { ...sizes, first_click: fields.first_click.value, no_guess: fields.no_guess.checked };
}

/** `boards` is the server's list; `start(board, { onProblem, signal })` begins a game. */
export function listenToChooser(boards, start) {
  const startLike = ({ rows, cols, mines, first_click }) =>
    start({ rows, cols, mines, first_click, no_guess: noGuess.checked });
  for (const [name, sizes] of Object.entries(boards.presets)) {
    const preset = { ...sizes, first_click: boards.default.first_click };
    const button = Object.assign(document.createElement("button"), { id: name, textContent: name });
    button.title = `${sizes.rows} × ${sizes.cols}, ${sizes.mines} mines`;
    button.addEventListener("click", () => startLike(preset));
    byId("custom").before(button);
    presetButtons.set(button, preset);
  }
  byId("given").hidden = !boards.default.given;
  byId("given").addEventListener("click", () => start(null));
  noGuess.addEventListener("change", () => startLike(current));
  byId("custom").addEventListener("click", openCustom);
  byId("custom-cancel").addEventListener("click", closeCustom);
  dialog.addEventListener("cancel", closeCustom);
  byId("custom-form").addEventListener("submit", (event) => {
    event.preventDefault();
    request?.abort();
    request = new AbortController();
    setText("custom-problem", "");
    start(customBoard(), { signal: request.signal, onProblem: (error) => setText("custom-problem", error.message) });
  });
}
