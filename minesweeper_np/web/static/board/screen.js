// Fitting the game to the screen. The style sheet places the controls, and the board gets what is left.

import { byId } from "../dom.js";

const WIDE = 1.3; // a screen of this shape has room for the controls beside the board
const NARROWEST_CARD = 380;
const HINT_WIDTH = 300; // with its margins

const screen = byId("screen");
const frame = byId("frame");
const rooms = new Map();

export const isWide = () => innerWidth >= WIDE * innerHeight;

/** Place the controls: `isWindowed` shows the navigator, and `isBeside` moves them to the side. */
export function arrange({ isWindowed, isBeside }) {
  screen.classList.toggle("windowed", isWindowed);
  screen.classList.toggle("beside", isBeside);
}

/** Let a hint's words stand outside the card, if a board of this width leaves room for them there. */
export function placeHints(boardWidth) {
  screen.classList.toggle("roomy", innerWidth - Math.max(boardWidth, NARROWEST_CARD) >= 2 * HINT_WIDTH);
}

/** The pixels that an arrangement leaves to the board. */
export function room(arrangement) {
  const key = [innerWidth, innerHeight, arrangement.isWindowed, arrangement.isBeside].join();
  if (!rooms.has(key)) {
    const { className } = screen;
    arrange(arrangement);
    screen.classList.add("measuring");
    rooms.set(key, { width: byId("stage").clientWidth, height: byId("stage").clientHeight });
    screen.className = className;
  }
  return rooms.get(key);
}

/** The part of the frame that shows cells, in pixels from the board's top left corner. */
export function scrolledPart() {
  return { top: frame.scrollTop, left: frame.scrollLeft, height: frame.clientHeight, width: frame.clientWidth };
}

/** Put an arrow on each side of the frame that hides more of the board. */
function markHiddenSides() {
  const { top, left, height, width } = scrolledPart();
  const hidden = { top, left, bottom: frame.scrollHeight - top - height, right: frame.scrollWidth - left - width };
  byId("stage").dataset.more = Object.keys(hidden).filter((side) => hidden[side] > 2).join(" ");
}

frame.addEventListener("scroll", markHiddenSides);
const observer = new ResizeObserver(markHiddenSides);
for (const element of [frame, byId("board")]) observer.observe(element);
