// Joins the parts: input goes to the server, and each answer is drawn. No rule of the game is here.

import { NoAnswer, ask } from "./api.js";
import { closeCustom, drawChooser, listenToChooser } from "./chooser.js";
import { byId, isPressed, setPressed } from "./dom.js";
import { Grid, cellOf } from "./grid.js";
import { listenToKeyboard } from "./keyboard.js";
import { showBusy, showMessage, showProblem, speak } from "./messages.js";
import { drawNavigator, listenToNavigator } from "./navigator.js";
import { listenToPointer } from "./pointer.js";
import { RemoteGame } from "./remote.js";
import { drawScores, stopTimer } from "./scores.js";
import { listenToTheme } from "./theme.js";
import { Viewport, clamp } from "./viewport.js";

const board = byId("board");
const grid = new Grid(board);
const viewport = new Viewport();
const game = new RemoteGame(viewport, { onState, onProblem, onBusy: showBusy });

let cursor = { row: 0, col: 0 }; // the cell that the keys act on
let hint = null; // the server's last hint, until the next move
let opened = 0n;

function onState(state, cause) {
  const played = cause.route === "move" ? cause : null;
  const hadFocus = board.contains(document.activeElement);
  if (cause.route !== "view") hint = state.hint ?? null;
  if (cause.route === "create") closeCustom();

  byId("game").hidden = false;
  viewport.fit(state, byId("frame"));
  grid.draw(state, played);
  grid.markHint(hint);
  drawScores(state);
  drawChooser(state.board);
  drawNavigator(state, viewport.isWindowed);
  setPressed(byId("overlay"), game.hasOverlay);
  showMessage(state, cause, hint);

  cursor = viewport.nearest(cursor);
  grid.setTabStop(cursor, hadFocus);
  if (state.hint?.cell) moveCursor({ row: state.hint.cell[0], col: state.hint.cell[1] });
  // Panning relabels the focused element in place, which a screen reader would not notice.
  if (played || (hadFocus && viewport.isWindowed)) {
    speak(grid.elementAt(played ?? cursor), BigInt(state.opened) - opened);
  }
  opened = BigInt(state.opened);
}

function onProblem(error) {
  if (error instanceof NoAnswer) stopTimer();
  if (game.state) drawChooser(game.state.board);
  showProblem(error);
}

/** Put the cursor on the nearest cell of the board, and bring it into sight. */
function moveCursor({ row, col }, isCentred = false) {
  const { rows, cols } = game.state.board;
  cursor = { row: clamp(row, 0, rows - 1), col: clamp(col, 0, cols - 1) };
  if (isCentred ? viewport.centreOn(cursor) : viewport.include(cursor)) game.refresh();
  if (!board.contains(document.activeElement)) board.querySelector('[tabindex="0"]').focus();
  grid.setTabStop(cursor, true);
  grid.elementAt(cursor)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const actions = {
  play: (action, cell = cursor) => game.move(action, cell),
  step: (down, right) => moveCursor({ row: cursor.row + down, col: cursor.col + right }),
  reset: () => game.reset(),
  hint: () => game.hint(),
  isFlagging: () => isPressed(byId("flag-mode")),
  pan(down, right) {
    if (viewport.moveBy(down, right)) game.refresh();
  },
  jump(cell) {
    board.classList.add("keyboard");
    moveCursor(cell, true);
  },
  press(cell, reach) {
    grid.press(cell, reach);
    byId("game").classList.toggle("pressing", cell !== null);
  },
  toggleOverlay() {
    game.hasOverlay = !game.hasOverlay;
    hint = null;
    game.refresh();
  },
};

function listen(boards) {
  listenToChooser(boards, (choice, onRefusal) => game.start(choice, onRefusal));
  listenToPointer(board, viewport, actions);
  listenToKeyboard(board, actions);
  listenToNavigator(viewport, actions);
  byId("reset").addEventListener("click", actions.reset);
  byId("hint").addEventListener("click", actions.hint);
  byId("overlay").addEventListener("click", actions.toggleOverlay);
  byId("flag-mode").addEventListener("click", () => setPressed(byId("flag-mode"), !actions.isFlagging()));
  board.addEventListener("focusin", ({ target }) => {
    if (target.tabIndex === 0) return; // the cursor is there already, or ahead of the window
    cursor = cellOf(target);
    grid.setTabStop(cursor, false);
  });
  addEventListener("resize", () => game.refresh());
}

listenToTheme();
try {
  listen(await ask("boards"));
  game.resume();
} catch (error) {
  onProblem(error);
}
