// Fingers: taps, long presses and slides. Each finger counts by itself, whatever the others do.
//
// Touch events are used, because a browser gives up a pointer, and its click, after a very small drift.

import { Press, elementOf } from "./pointer.js";

const LONG_PRESS_MS = 350;
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 30;
const GLIDE_MS = 100;
const CONTROLS = "button, label, summary, #stage i";

/** `actions` is as for the mouse, and has hold(cell) too. */
export function listenToTouch(board, viewport, actions) {
  const fingers = new Map(); // the presses that may yet do something, by their touch's identifier
  let lastElsewhere = null; // the last touch, if it was off the board
  let isShared = false; // several fingers have been down since the screen was last clear
  let isThrown = false; // the last finger slid, so the board may glide on
  let glidedAt = -Infinity;

  function show() {
    actions.press([...fingers.values()].findLast((press) => press.cell && !press.hasSlid)?.cell ?? null);
  }

  function drop(...ids) {
    for (const id of ids) fingers.delete(id);
    show();
  }

  function longPress(id, press) {
    if (fingers.get(id) !== press || press.hasSlid) return;
    drop(id);
    if (!press.cell) return;
    navigator.vibrate?.(15);
    actions.hold(press.cell);
  }

  /** Whether a touch only stops a glide, or is the second of a double tap on a dialog's button. */
  function isStray(press, timeStamp) {
    if (timeStamp - glidedAt < GLIDE_MS) return true;
    return timeStamp - lastElsewhere?.timeStamp < DOUBLE_TAP_MS && press.distanceTo(lastElsewhere) < DOUBLE_TAP_PX;
  }

  function begin(touch, { touches, timeStamp }) {
    const { identifier, clientX, clientY } = touch;
    const press = new Press(elementOf(touch), touch);
    if (press.cell) press.hasSlid = isStray(press, timeStamp);
    else lastElsewhere = { clientX, clientY, timeStamp };
    [isShared, isThrown] = [touches.length > 1, false];
    fingers.set(identifier, press);
    setTimeout(longPress, LONG_PRESS_MS, identifier, press);
    show();
  }

  function move(touch) {
    const press = fingers.get(touch.identifier);
    press?.follow(touch, viewport, actions);
    if (!press?.hasSlid) return;
    isThrown = true;
    // A finger that stays still while another slides on the board is half of a pinch.
    if (press.cell) drop(...[...fingers.keys()].filter((id) => id !== touch.identifier));
  }

  function end(touch, event) {
    const press = fingers.get(touch.identifier);
    press?.follow(touch, viewport, actions);
    drop(touch.identifier);
    if (!press || press.hasSlid) return;
    if (press.cell) return actions.click(press.cell);
    if (!isShared) return;
    // The browser makes a click only of a finger that is alone.
    if (event.cancelable) event.preventDefault();
    touch.target.closest(CONTROLS)?.click();
  }

  const forEachFinger = (type, handle) =>
    addEventListener(type, (event) => [...event.changedTouches].forEach((touch) => handle(touch, event)));

  forEachFinger("touchstart", begin);
  forEachFinger("touchmove", move);
  forEachFinger("touchend", end);
  forEachFinger("touchcancel", ({ identifier }) => drop(identifier));
  addEventListener("scroll", ({ timeStamp }) => isThrown && (glidedAt = timeStamp), true);
  // A held finger may raise this before its timer ends.
  board.addEventListener("contextmenu", () => fingers.size === 1 && longPress(...[...fingers][0]));
}
