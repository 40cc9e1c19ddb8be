// Joins the parts: input goes to the server, and each answer is drawn. No rule of the game is here.

import { Grid, cellOf } from "./board/grid.js";
import { ShownHint, asCell } from "./board/proof.js";
import { drawRulers } from "./board/rulers.js";
import { settleScroll } from "./board/screen.js";
import { Viewport, clamp } from "./board/viewport.js";
import { NoAnswer, ask } from "./connection/api.js";
import { RemoteGame } from "./connection/remote.js";
import { byId, setText } from "./dom.js";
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
let hint = null; // until the position changes, or until the window leaves it
let found = null; // the cell that the last search or jump led to
let news = ""; // of the last request that did more than look
let last = { id: null, opened: 0 };

const hasFocus = () => board.contains(document.activeElement);
const focusBoard = () => board.querySelector('[tabindex="0"]')?.focus({ preventScroll: true });

/** Whether an answer leaves the hint true. A flag changes no proof, though one on its cell changes its words. */
function keepsHint(state, { route, row, col }) {
  if (state.id !== last.id || state.before_loss !== last.before_loss) return false;
  if (route === "view" || (route === "move" && state.before_loss)) return true;
  const isSamePosition = route === "move" && state.opened === last.opened && state.status === last.status;
  return isSamePosition && hint?.hasProof && (row !== hint.cell.row || col !== hint.cell.col);
}

function onState(state, cause) {
  const played = cause.route === "move" ? cause : null;
  const hadFocus = hasFocus();
  if (!keepsHint(state, cause)) {
    hint = state.hint && state.status !== "won" ? new ShownHint(state.hint) : null;
    found = state.next ?? null;
    news = newsOf(state, cause);
  }
  if (cause.route === "create") closeCustom();
  if (cause.wasLost) byId("gone-dialog").showModal();

  viewport.fit(state);
  grid.draw(state, played);
  drawScores(state);
  drawChooser(state.board);
  drawNavigator(state, viewport.isWindowed);
  drawTools();
  settleScroll();

  cursor = viewport.nearest(cursor);
  grid.setTabStop(cursor, hadFocus);
  // A button keeps the focus, so that pressing it again does not play the cell that it found.
  if (state.hint?.cell) moveCursor(hint.cell, hadFocus, !viewport.holds(hint.cell));
  if (state.next) moveCursor(asCell(state.next), hadFocus, true);
  if (state.hint?.cell) bringHintIntoSight();
  drawHelp({ scrolls: !played });
  if (played && state.loss && !last.loss) {
    for (const cell of [state.loss.safe, state.loss.cell].filter(Boolean)) grid.scrollTo(asCell(cell));
  }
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

function drawTools() {
  const { status, before_loss: looksBack } = game.state;
  setText("hint-name", status === "lost" ? "Why?" : "Hint");
  byId("hint").ariaPressed = status === "lost" ? looksBack : null;
  byId("hint").disabled = status === "won";
  byId("overlay").disabled = looksBack;
  byId("overlay").ariaPressed = game.modes.hasOverlay || looksBack;
  byId("flag-mode").ariaPressed = game.modes.isFlagging;
}

/** The marks that need no hint, as `Grid.mark` takes them. */
function usualMarks({ flags, loss, before_loss }) {
  const listed = (cell) => (cell ? [cell] : []);
  const ofLoss = before_loss ? { fatal: [loss.cell] } : { flagged: flags ?? [], missed: listed(loss?.safe) };
  return { found: listed(found), ...ofLoss };
}

/** The marks on the board and the words that go with them, which come and go together. */
function drawHelp({ scrolls = true } = {}) {
  const { state } = game;
  const subjects = hint?.subjects ?? [];
  if (subjects.length && !state.before_loss && !subjects.some((cell) => viewport.holds(cell))) hint = null;
  grid.mark({ ...usualMarks(state), ...hint?.marks });
  drawRulers(state.window, hint?.named ?? []);
  showMessage(state, hint?.words, news);
  byId("words").classList.toggle("of-hint", Boolean(hint));
  byId("steps").hidden = !hint?.hasSteps;
  byId("back").hidden = !game.shelved || Boolean(hint);
  if (hint && scrolls) for (const cell of subjects) grid.scrollTo(cell);
}

function bringHintIntoSight() {
  const moves = hint.subjects.map((cell) => viewport.include(cell, HINT_MARGIN));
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
  if (takesFocus && !hasFocus()) focusBoard();
  grid.setTabStop(cursor, takesFocus);
  grid.scrollTo(cursor);
}

/**
 * Play one action on a number, and another on any other cell. The cell is looked at when the move's
 * turn comes, so that a slow answer to the move before changes nothing.
 */
function playByCell(cell, onNumber, otherwise) {
  const wasNumber = grid.isNumberAt(cell);
  game.request("move", () => ({ action: (grid.isNumberAt(cell) ?? wasNumber) ? onNumber : otherwise, ...cell }));
}

/** Go to the position before the loss, or from there to the end again. */
function toggleLookingBack() {
  const { before_loss: looksBack, loss } = game.state;
  const played = asCell(loss.cell);
  game.lookBack(!looksBack);
  moveCursor(played, hasFocus(), !viewport.holds(played));
  if (looksBack) game.refresh();
  else askForHint();
}

const askForHint = () => game.request("hint", () => ({ visible: viewport.visible() }));
const click = (cell, action) => playByCell(cell, clickChords() ? "chord" : action, action);

const actions = {
  play: (action, cell) => playByCell(cell, action, action),
  playCursor: (action) => (action === "reveal" ? click(cursor, action) : actions.play(action, cursor)),
  click: (cell) => click(cell, game.modes.isFlagging ? "flag" : "reveal"),
  hold: (cell) => playByCell(cell, "chord", "flag"),
  focus: focusBoard,
  step: (down, right) => moveCursor({ row: cursor.row + down, col: cursor.col + right }, true),
  jump(cell) {
    moveCursor(cell, true, true);
    found = [cursor.row, cursor.col];
    drawHelp({ scrolls: false });
  },
  seek(cell) {
    focusBoard();
    game.request("next", () => ({ ...cell, in_block: true }));
  },
  reset: () => game.reset(),
  hint() {
    if (game.state?.loss) toggleLookingBack();
    else if (hint?.hasSteps && !game.isBusy) turnHint(1);
    else askForHint();
  },
  next: () => viewport.isWindowed && game.request("next", () => cursor),
  deduce: () => viewport.isWindowed && game.request("deduce"),
  pan(down, right) {
    if (viewport.moveBy(down, right)) game.refresh();
  },
  press(cell, isChord = false) {
    grid.press(cell, isChord || (cell && grid.isNumberAt(cell) && clickChords()) ? 1 : 0);
    byId("game").classList.toggle("pressing", cell !== null);
  },
  toggleOverlay() {
    if (byId("overlay").disabled) return;
    game.toggle("hasOverlay");
    hint = null;
    game.refresh();
  },
  toggleFlagging() {
    game.toggle("isFlagging");
    drawTools();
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
  listenToChooser(boards, (choice, options) => game.start(choice, options));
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
  // After a click on a button that starts a game, a Space that is meant for the board would start another.
  for (const starter of [byId("reset"), byId("back"), byId("boards")]) {
    starter.addEventListener("click", ({ detail }) => detail && focusBoard());
  }
  addEventListener("resize", () => {
    viewport.resize();
    game.refresh();
  });
}

listenToPreferences();
try {
  listen(await ask("boards"));
  game.resume();
} catch (error) {
  onProblem(error);
}
