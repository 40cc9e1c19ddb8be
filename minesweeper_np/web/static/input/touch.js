// Fingers: taps, long presses and slides.
//
// Touch events are used, because a browser gives up a pointer, and its click, after a very small drift.

import { Press, elementOf } from "./pointer.js";

const LONG_PRESS_MS = 350;
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 30;
const GLIDE_MS = 100;

/** `actions` is as for the mouse. */
export function listenToTouch(board, viewport, actions) {
  let press = null;
  let timer;
  let lastElsewhere = null; // the last touch, if it was off the board
  let isThrown = false; // the last finger slid, so the board may glide on
  let glidedAt = -Infinity;

  function drop() {
    press = null;
    clearTimeout(timer);
    actions.press(null);
  }

  function longPress() {
    if (!press || press.hasSlid) return;
    navigator.vibrate?.(15);
    actions.play(press.isOnNumber ? "chord" : "flag", press.cell);
    drop();
  }

  /** Whether a touch only stops a glide, or is the second of a double tap on a dialog's button. */
  function isStray(timeStamp) {
    if (timeStamp - glidedAt < GLIDE_MS) return true;
    return timeStamp - lastElsewhere?.timeStamp < DOUBLE_TAP_MS && press.distanceTo(lastElsewhere) < DOUBLE_TAP_PX;
  }

  addEventListener("touchstart", ({ touches, timeStamp }) => {
    drop();
    isThrown = false;
    const { clientX, clientY } = touches[0];
    const element = elementOf(touches[0]);
    if (!element) lastElsewhere = { clientX, clientY, timeStamp };
    if (!element || touches.length > 1) return;
    press = new Press(element, touches[0]);
    press.hasSlid = isStray(timeStamp);
    if (press.hasSlid) return;
    timer = setTimeout(longPress, LONG_PRESS_MS);
    actions.press(press.cell, actions.clickOn(press.isOnNumber) === "chord" ? 1 : 0);
  });

  addEventListener("touchmove", ({ touches }) => {
    press?.follow(touches[0], viewport, actions);
    if (!press?.hasSlid) return;
    isThrown = true;
    actions.press(null);
  });

  addEventListener("touchend", ({ changedTouches }) => {
    press?.follow(changedTouches[0], viewport, actions);
    if (press && !press.hasSlid) actions.play(actions.clickOn(press.isOnNumber), press.cell);
    drop();
  });

  addEventListener("touchcancel", drop);
  addEventListener("scroll", ({ timeStamp }) => isThrown && (glidedAt = timeStamp), true);
  board.addEventListener("contextmenu", longPress); // a held finger may raise this before the timer ends
}
