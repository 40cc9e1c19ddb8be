// Mouse and touch on the board: clicks, long presses, and dragging the window of a huge board.

import { cellOf, isNumber } from "./grid.js";

const LEFT = 0;
const MIDDLE = 1;
const LEFT_AND_RIGHT = 3; // as a mask of the buttons held
const LONG_PRESS_MS = 350;
const FINGER_SLOP_PX = 10;

/** The cell under the pointer. A hasty click may end on another cell than it began on. */
function elementOf(event) {
  const closest = (element) => element?.closest('[role="gridcell"]');
  return closest(event.target) ?? closest(document.elementFromPoint(event.clientX, event.clientY));
}

/** `actions` has play(action, cell), press(cell, reach), pan(down, right) and isFlagging(). */
export function listenToPointer(board, viewport, actions) {
  let press = null; // the button or finger that is down
  let isSpent = false; // the last press was a drag or a long press, so its click means nothing
  let isChord = false; // the last press was of both buttons, so neither acts alone

  function play(action, event) {
    const element = elementOf(event);
    if (element) actions.play(action, cellOf(element));
  }

  function spend() {
    isSpent = true;
    clearTimeout(press.timer);
    actions.press(null);
  }

  function longPress(element) {
    spend();
    navigator.vibrate?.(15);
    actions.play(isNumber(element) ? "chord" : "flag", cellOf(element));
  }

  function showPress(event) {
    const element = board.contains(event.target) && elementOf(event);
    actions.press(element ? cellOf(element) : null, press.button === MIDDLE ? 1 : 0);
  }

  function drag(event) {
    const down = Math.round((press.y - event.clientY) / viewport.cellSize);
    const right = Math.round((press.x - event.clientX) / viewport.cellSize);
    board.classList.add("dragging");
    actions.pan(down - press.down, right - press.right);
    Object.assign(press, { down, right });
  }

  function release() {
    clearTimeout(press?.timer);
    press = null;
    board.classList.remove("dragging");
    actions.press(null);
  }

  board.addEventListener("pointerdown", (event) => {
    release();
    isSpent = isChord = false;
    const element = elementOf(event);
    if (!element || !event.isPrimary || event.button > MIDDLE) return;
    const isFinger = event.pointerType !== "mouse";
    press = { button: event.button, isFinger, x: event.clientX, y: event.clientY, down: 0, right: 0 };
    if (isFinger) press.timer = setTimeout(longPress, LONG_PRESS_MS, element);
    showPress(event);
  });

  addEventListener("pointermove", (event) => {
    if (!press) return;
    const distance = Math.hypot(event.clientX - press.x, event.clientY - press.y);
    const canDrag = viewport.isWindowed && press.button === LEFT;
    if (press.isFinger ? distance > FINGER_SLOP_PX : canDrag && distance > viewport.cellSize) spend();
    if (!isSpent) showPress(event);
    else if (canDrag) drag(event);
  });

  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);

  board.addEventListener("click", (event) => {
    if (!isSpent && !isChord) play(actions.isFlagging() ? "flag" : "reveal", event);
    isSpent = false;
  });

  board.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (isChord) return;
    // A held finger raises this too, before or after our own timer, and must flag only once.
    if (!press?.isFinger && event.pointerType !== "touch") play("flag", event);
    else if (press && !isSpent) longPress(elementOf(event));
  });

  board.addEventListener("mousedown", (event) => {
    if (event.button === MIDDLE) event.preventDefault(); // or the browser starts to scroll
    if (event.buttons !== LEFT_AND_RIGHT) return;
    isChord = true;
    play("chord", event);
  });

  board.addEventListener("mouseup", (event) => {
    if (event.button === MIDDLE) play("chord", event);
  });
}
