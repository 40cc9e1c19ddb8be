// Joins the parts: input goes to the server, and each answer is drawn. No rule of the game is here.

import { Grid, cellOf, isNumber } from "./board/grid.js";
import { ShownHint, asCell } from "./board/proof.js";
import { Viewport, clamp } from "./board/viewport.js";
import { NoAnswer, ask } from "./connection/api.js";
import { RemoteGame } from "./connection/remote.js";
import { byId, setPressed } from "./dom.js";
import { listenToKeyboard } from "./input/keyboard.js";
import { listenToMouse } from "./input/mouse.js";
import { listenToTouch } from "./input/touch.js";
import { closeCustom, drawChooser, listenToChooser } from "./panels/chooser.js";
import { newsOf, showBusy, showMessage, showProblem, speak } from "./panels/messages.js";
import { drawNavigator, listenToNavigator } from "./panels/navigator.js";
import { drawScores, stopTimer } from "./panels/scores.js";
import { clickChords, listenToPreferences } from "./preferences.js";

const HINT_MARGIN = 2; // cells between a hint and the edge of the window

const board = byId("board");
const grid = new Grid(board);
const viewport = new Viewport();
const game = new RemoteGame(viewport, { onState, onProblem, onBusy: showBusy });

let cursor = { row: 0, col: 0 }; // the cell that the keys act on
let hint = null; // until the next move, or until the window leaves it
let news = ""; // of the last request that did more than look
let last = { id: null, opened: 0 };

const hasFocus = () => board.contains(document.activeElement);

function onState(state, cause) {
  const played = cause.route === "move" ? cause : null;
  const hadFocus = hasFocus();
  if (cause.route !== "view" || state.id !== last.id) {
    hint = state.hint ? new ShownHint(state.hint) : null;
    news = newsOf(state, cause);
  }
  if (cause.route === "create") closeCustom();
  if (cause.wasLost) byId("gone-dialog").showModal();

  viewport.fit(state);
  grid.draw(state, played);
  drawScores(state);
  drawChooser(state.board);
  drawNavigator(state, viewport.isWindowed);
  drawModes();

  cursor = viewport.nearest(cursor);
  grid.setTabStop(cursor, hadFocus);
  // A button keeps the focus, so that pressing it again does not play the cell that it found.
  if (state.hint?.cell) moveCursor(hint.cell, hadFocus);
  if (state.next) moveCursor(asCell(state.next), hadFocus, true);
  if (state.hint) bringHintIntoSight();
  drawHelp();
  if (played && state.loss) grid.scrollTo(played);
  // Panning relabels the focused element in place, which a screen reader would not notice.
  if (played || state.next || (hadFocus && viewport.isWindowed)) {
    speak(grid.elementAt(played ?? cursor), played ? BigInt(state.opened) - BigInt(last.opened) : 0n);
  }
  last = state;
}

function onProblem(error) {
  if (error instanceof NoAnswer) stopTimer();
  if (game.state) drawChooser(game.state.board);
  showProblem(error);
}

function drawModes() {
  setPressed(byId("overlay"), game.modes.hasOverlay);
  setPressed(byId("flag-mode"), game.modes.isFlagging);
}

/** The marks on the board and the words that go with them, which come and go together. */
function drawHelp() {
  const { state } = game;
  if (hint?.cell && !viewport.holds(hint.cell)) hint = null;
  const shown = hint && (!hint.cell || grid.elementAt(hint.cell)) ? hint : null;
  grid.mark(shown?.marks ?? { flagged: state.flags ?? [], missed: state.loss?.safe ? [state.loss.safe] : [] });
  showMessage(state, shown?.words ?? news);
  byId("words").classList.toggle("of-hint", Boolean(shown));
  byId("steps").hidden = !shown?.hasSteps;
  byId("back").hidden = !game.shelved || Boolean(shown);
  for (const cell of shown?.subjects ?? []) grid.scrollTo(cell);
}

function bringHintIntoSight() {
  const moves = hint.subjects.map((cell) => viewport.include(cell, cell === hint.cell ? HINT_MARGIN : 0));
  if (moves.includes(true)) game.refresh();
}

function turnHint(by) {
  hint.turn(by);
  bringHintIntoSight();
  drawHelp();
}

/** Put the cursor on the nearest cell of the board, and bring it into sight. */
function moveCursor({ row, col }, takesFocus, isCentred = false) {
  const { rows, cols } = game.state.board;
  cursor = { row: clamp(row, 0, rows - 1), col: clamp(col, 0, cols - 1) };
  if (isCentred ? viewport.centreOn(cursor) : viewport.include(cursor)) game.refresh();
  if (takesFocus && !hasFocus()) board.querySelector('[tabindex="0"]').focus();
  if (isCentred) board.classList.add("keyboard");
  grid.setTabStop(cursor, takesFocus);
  grid.scrollTo(cursor);
}

const actions = {
  play: (action, { row, col }) => game.request("move", { action, row, col }),
  playCursor(action) {
    const element = grid.elementAt(cursor);
    const chords = action === "reveal" && element && isNumber(element) && clickChords();
    actions.play(chords ? "chord" : action, cursor);
  },
  /** What a left click or a tap does on a cell. */
  clickOn(isOnNumber) {
    if (isOnNumber && clickChords()) return "chord";
    return game.modes.isFlagging ? "flag" : "reveal";
  },
  step: (down, right) => moveCursor({ row: cursor.row + down, col: cursor.col + right }, true),
  jump: (cell) => moveCursor(cell, true, true),
  reset: () => game.request("reset"),
  hint() {
    if (hint?.hasSteps && !game.isBusy) turnHint(1);
    else game.request("hint", { visible: viewport.visible() });
  },
  next: () => viewport.isWindowed && game.request("next", cursor),
  deduce: () => viewport.isWindowed && game.request("deduce"),
  pan(down, right) {
    if (viewport.moveBy(down, right)) game.refresh();
  },
  press(cell, reach) {
    grid.press(cell, reach);
    byId("game").classList.toggle("pressing", cell !== null);
  },
  toggleOverlay() {
    game.toggle("hasOverlay");
    hint = null;
    game.refresh();
  },
  toggleFlagging() {
    game.toggle("isFlagging");
    drawModes();
  },
};

const BUTTONS = {
  reset: actions.reset,
  hint: actions.hint,
  overlay: actions.toggleOverlay,
  "flag-mode": actions.toggleFlagging,
  next: actions.next,
  deduce: actions.deduce,
  back: () => game.unshelve(),
  "step-back": () => turnHint(-1),
  "step-on": () => turnHint(1),
};

function listen(boards) {
  listenToChooser(boards, (choice, onRefusal) => game.start(choice, onRefusal));
  listenToMouse(board, viewport, actions);
  listenToTouch(board, viewport, actions);
  listenToKeyboard(board, actions);
  listenToNavigator(viewport, actions);
  for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
  board.addEventListener("focusin", ({ target }) => {
    if (target.tabIndex === 0) return; // the cursor is there already, or ahead of the window
    cursor = cellOf(target);
    grid.setTabStop(cursor, false);
  });
  addEventListener("resize", () => game.refresh());
}

listenToPreferences();
try {
  listen(await ask("boards"));
  game.resume();
} catch (error) {
  onProblem(error);
}
