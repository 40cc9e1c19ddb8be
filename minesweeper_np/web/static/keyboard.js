// The keys, while the board has the focus.

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const MOVES = { " ": "reveal", enter: "reveal", f: "flag", c: "chord" };
const COMMANDS = { h: "hint", p: "toggleOverlay", n: "reset" };
const LONG_STEP = 10;

/** How far a key moves the cursor, as [down, right]; undefined for other keys. */
function stepOf({ key, ctrlKey, shiftKey }) {
  if (key === "Home") return [ctrlKey ? -Infinity : 0, -Infinity];
  if (key === "End") return [ctrlKey ? Infinity : 0, Infinity];
  if (ctrlKey) return undefined;
  if (key === "PageUp") return [-LONG_STEP, 0];
  if (key === "PageDown") return [LONG_STEP, 0];
  return STEPS[key]?.map((step) => step * (shiftKey ? LONG_STEP : 1));
}

/** `actions` has step(down, right), play(action), and each of the commands. */
export function listenToKeyboard(board, actions) {
  board.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey) return;
    const step = stepOf(event);
    const key = event.ctrlKey ? "" : event.key.toLowerCase();
    if (!step && !MOVES[key] && !COMMANDS[key]) return;
    event.preventDefault();
    board.classList.add("keyboard");
    if (step) actions.step(...step);
    else if (event.repeat) return;
    else if (MOVES[key]) actions.play(MOVES[key]);
    else actions[COMMANDS[key]]();
  });
  board.addEventListener("pointerdown", () => board.classList.remove("keyboard"));
}
