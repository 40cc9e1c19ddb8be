// The mouse, as in the classic game: a flag goes down with its button, and all else on release.
//
// Mouse events are used, because pointer events tell only of the first button down and the last up.

import { cellOf } from "../board/grid.js";
import { Press, elementOf } from "./pointer.js";

const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];
const [LEFT_HELD, RIGHT_HELD] = [1, 2]; // bits of `buttons`

/** `actions` has play(action, cell), click(cell), press(cell, isChord) and pan(down, right). */
export function listenToMouse(board, viewport, actions) {
  let press = null; // what the next release will play
  let isChord = false;
  let isFinger = false; // a tap raises mouse events too
  let wasOnBoard = false; // where the last button went down
  let awaitsMenu = false; // Windows raises the menu on release, and other systems on the press

  const canDrag = () => viewport.isWindowed && !isChord;

  /** The cell that a release would play. Where the board can be dragged, sliding calls a click off. */
  function aim(event) {
    if (canDrag()) return press.hasSlid ? null : press.cell;
    const element = elementOf(event);
    return element ? cellOf(element) : null;
  }

  function show(event) {
    actions.press(aim(event), isChord);
    board.classList.toggle("dragging", canDrag() && press.hasSlid);
  }

  function drop() {
    press = null;
    board.classList.remove("dragging");
    actions.press(null);
  }

  addEventListener("pointerdown", (event) => (isFinger = event.pointerType === "touch"), true);
  addEventListener("blur", drop);
  // While text is selected, a press that moves a little would drag that text, and never be released.
  addEventListener("dragstart", (event) => press && event.preventDefault());
  board.addEventListener("mousedown", () => getSelection().removeAllRanges());

  addEventListener("mousedown", (event) => {
    const element = elementOf(event);
    // The second click of a double click on a dialog's button lands on whatever lay under it.
    if (element && event.detail > 1 && !wasOnBoard) return;
    wasOnBoard = Boolean(element);
    if (!element || isFinger || !event.isTrusted || event.button > RIGHT) return;
    if (event.button === MIDDLE) event.preventDefault(); // or the browser starts to scroll
    if (event.button === RIGHT) awaitsMenu = true;
    isChord = event.button === MIDDLE || event.buttons === (LEFT_HELD | RIGHT_HELD);
    if (event.button === RIGHT && !isChord) return actions.play("flag", cellOf(element));
    press = new Press(element, event);
    show(event);
  });

  addEventListener("mousemove", (event) => {
    if (!press) return;
    if (!event.buttons) return drop(); // it was released where the page could not hear
    if (canDrag()) press.follow(event, viewport, actions);
    show(event);
  });

  addEventListener("mouseup", (event) => {
    if (!press || (!isChord && event.button !== LEFT)) return;
    const cell = aim(event);
    drop();
    if (cell && isChord) actions.play("chord", cell);
    else if (cell) actions.click(cell);
  });

  addEventListener("contextmenu", (event) => {
    const element = elementOf(event);
    if (element || awaitsMenu) event.preventDefault();
    // No right button raised this one: it is Control and a click on a Mac, a held pen or the menu key.
    if (element && !awaitsMenu && !isFinger) {
      drop();
      actions.play("flag", cellOf(element));
    }
    awaitsMenu = false;
  });

  // A script's `click()` comes with no press.
  board.addEventListener("click", (event) => {
    const element = elementOf(event);
    if (element && !event.isTrusted) actions.click(cellOf(element));
  });
}
