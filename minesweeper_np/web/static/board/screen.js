// Fitting the game to the screen. The style sheet places the controls, and the board gets what is left.

import { byId } from "../dom.js";

const WIDE = 1.3; // a screen of this shape has room for the controls beside the board
const NARROWEST_CARD = 380;
const HINT_WIDTH = 300; // with its margins

const screen = byId("screen");
const frame = byId("frame");
const rooms = new Map();

const AXES = { top: ["scrollTop", "clientHeight", "scrollHeight"], left: ["scrollLeft", "clientWidth", "scrollWidth"] };
const ARROW_SCROLLS = 0.6; // of the frame
const ARROW_LINGERS_MS = 1000;

let middle = {}; // the share of the board, on each axis, that the player scrolled to the middle of the frame
let settled = null; // the screen's size and the frame's scroll, as they were when `middle` was last right

const screenSize = () => [innerWidth, innerHeight].join();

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
  const key = [screenSize(), arrangement.isWindowed, arrangement.isBeside].join();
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

/** Where the player has scrolled to, in a form that fits any screen. */
export function scrolledPlace() {
  if (settled?.size !== screenSize()) return middle; // a new size moves the frame, and the player did not
  for (const [axis, [start, shown, whole]] of Object.entries(AXES)) {
    if (frame[start] !== settled[axis]) middle = { ...middle, [axis]: (frame[start] + frame[shown] / 2) / frame[whole] };
    settled[axis] = frame[start];
  }
  return middle;
}

/** Have the next `settleScroll` go to a place that `scrolledPlace` gave. */
export function aimScroll(place) {
  [middle, settled] = [place, null];
}

/** Scroll back to the player's place, if the screen or the game has changed. */
export function settleScroll() {
  if (settled?.size === screenSize()) return;
  for (const [axis, [start, shown, whole]] of Object.entries(AXES)) {
    frame[start] = (middle[axis] ?? 0) * frame[whole] - frame[shown] / 2;
  }
  settled = { size: screenSize(), ...scrolledPart() };
}

/** Put an arrow on each side of the frame that hides more of the board, and keep the rulers in step. */
function followScroll() {
  const { top, left, height, width } = scrolledPart();
  const hidden = { top, left, bottom: frame.scrollHeight - top - height, right: frame.scrollWidth - left - width };
  byId("stage").dataset.more = Object.keys(hidden).filter((side) => hidden[side] > 2).join(" ");
  byId("row-labels").style.setProperty("--scrolled", `0 ${-top}px`);
  byId("col-labels").style.setProperty("--scrolled", `${-left}px 0`);
}

for (const arrow of document.querySelectorAll("#stage i")) {
  let timer;
  arrow.addEventListener("click", () => {
    const { rows, cols } = arrow.dataset;
    frame.scrollBy(cols * ARROW_SCROLLS * frame.clientWidth, rows * ARROW_SCROLLS * frame.clientHeight);
    // At the edge it stays for a moment, or one tap too many would play the cell under it.
    arrow.classList.add("lingering");
    clearTimeout(timer);
    timer = setTimeout(() => arrow.classList.remove("lingering"), ARROW_LINGERS_MS);
  });
}

frame.addEventListener("scroll", followScroll);
frame.addEventListener("scroll", scrolledPlace);
const observer = new ResizeObserver(followScroll);
for (const element of [frame, byId("board")]) observer.observe(element);
