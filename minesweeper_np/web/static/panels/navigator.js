// The controls of the window on a huge board: the map, the arrows, the wheel and the jump.

import { isOver } from "../connection/remote.js";
import { byId, grouped, setText } from "../dom.js";
import { drawMap, listenToMap, showsNumbers } from "./map.js";

const arrows = [...document.querySelectorAll(".arrows button")];
const jump = byId("jump");

let shown = null;

export function drawNavigator(state, isWindowed) {
  const { board, window } = (shown = state);
  if (!isWindowed) return;
  const span = (first, count) => `${grouped(first)} to ${grouped(first + count - 1)}`;
  setText("place", `Rows ${span(window.top, window.rows)}\nColumns ${span(window.left, window.cols)}`);
  jump.elements.row.max = board.rows - 1;
  jump.elements.col.max = board.cols - 1;
  jump.style.setProperty("--digits", String(Math.max(board.rows, board.cols) - 1).length);
  setText("next", showsNumbers(state) ? "Next number" : "Next covered");
  byId("deduce").disabled = isOver(state);
  drawMap(state);
}

function listenToWheel(viewport, pan) {
  const rest = { down: 0, right: 0 }; // fractions of a cell, since touchpads scroll by the pixel
  const onWheel = (event) => {
    if (!viewport.isWindowed || event.ctrlKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? viewport.cellSize : 1;
    const isTurned = event.shiftKey && !event.deltaX;
    rest.down += (isTurned ? 0 : event.deltaY) / unit;
    rest.right += (isTurned ? event.deltaY : event.deltaX) / unit;
    pan(Math.trunc(rest.down), Math.trunc(rest.right));
    rest.down %= 1;
    rest.right %= 1;
  };
  byId("board").addEventListener("wheel", onWheel, { passive: false });
}

/** `actions` has pan(down, right), jump(cell) and seek(cell). */
export function listenToNavigator(viewport, actions) {
  listenToWheel(viewport, actions.pan);
  for (const arrow of arrows) {
    const half = (side) => arrow.dataset[side] * Math.ceil(shown.window[side] / 2);
    arrow.addEventListener("click", () => actions.pan(half("rows"), half("cols")));
  }
  listenToMap(actions);
  jump.addEventListener("submit", (event) => {
    event.preventDefault();
    actions.jump({ row: jump.elements.row.valueAsNumber, col: jump.elements.col.valueAsNumber });
  });
}
