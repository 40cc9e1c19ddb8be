// The keys. Those that act on a cell need the focus on the board. The arrows and the commands work
// anywhere but in a field, and bring the focus there.

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const MOVES = { " ": "reveal", enter: "reveal", f: "flag", c: "chord" };
const COMMANDS = { h: "hint", p: "toggleOverlay", n: "reset", g: "next", a: "deduce" };
const LONG_STEP = 10;
const TAKES_KEYS = 'dialog[open], input[type="number"]:focus';

/** How far a key moves the cursor, as [down, right]; undefined for other keys. */
function stepOf({ key, ctrlKey, shiftKey }) {
  if (key === "Home") return [ctrlKey ? -Infinity : 0, -Infinity];
  if (key === "End") return [ctrlKey ? Infinity : 0, Infinity];
  if (ctrlKey) return undefined;
  if (key === "PageUp") return [-LONG_STEP, 0];
  if (key === "PageDown") return [LONG_STEP, 0];
  return STEPS[key]?.map((step) => step * (shiftKey ? LONG_STEP : 1));
}

/** The key's own name, or in another alphabet the letter that a US keyboard has in its place. */
function nameOf({ key, code, ctrlKey }) {
  if (ctrlKey) return "";
  const isForeign = !/^[ -~]$/.test(key) && code.startsWith("Key");
  return (isForeign ? code.slice("Key".length) : key).toLowerCase();
}

/** `actions` has focus(), step(down, right), playCursor(action), and each of the commands. */
export function listenToKeyboard(board, actions) {
  addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey || !event.key || document.querySelector(TAKES_KEYS)) return;
    const isOnBoard = board.contains(event.target);
    const name = nameOf(event);
    const step = (isOnBoard || event.key in STEPS) && stepOf(event);
    const move = isOnBoard && MOVES[name];
    if (!step && !move && !COMMANDS[name]) return;
    event.preventDefault();
    board.classList.add("keyboard");
    if (!isOnBoard) actions.focus();
    if (step) actions.step(...step);
    else if (event.repeat) return;
    else if (move) actions.playCursor(move);
    else actions[COMMANDS[name]]();
  });
  board.addEventListener("pointerdown", () => board.classList.remove("keyboard"));
}
