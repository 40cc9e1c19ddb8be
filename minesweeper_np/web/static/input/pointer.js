// What the mouse and fingers share: finding cells, and dragging the window of a huge board.

import { cellOf } from "../board/grid.js";

/** A press that drifts no further than this is still a click or a tap on the cell where it began. */
const SLOP_PX = 15;

/** The cell under an event, if there is one. A hasty click may end on another cell than it began on. */
export function elementOf({ target, clientX, clientY }) {
  const closest = (element) => element?.closest?.('[role="gridcell"]');
  return closest(target) ?? closest(document.elementFromPoint(clientX, clientY));
}

/** A button or a finger that went down. Its `cell` is null if that was off the board. */
export class Press {
  /** Whether it has moved too far to be a click. */
  hasSlid = false;
  #start;
  #panned = { down: 0, right: 0 };

  constructor(element, { clientX, clientY }) {
    this.cell = element ? cellOf(element) : null;
    this.#start = { clientX, clientY };
  }

  distanceTo({ clientX, clientY }) {
    return Math.hypot(clientX - this.#start.clientX, clientY - this.#start.clientY);
  }

  /** Follow the pointer. Once it has slid, a window is dragged along with it. */
  follow(point, viewport, actions) {
    this.hasSlid ||= this.distanceTo(point) > SLOP_PX;
    if (!this.hasSlid || !this.cell || !viewport.isWindowed) return;
    const down = Math.round((this.#start.clientY - point.clientY) / viewport.cellSize);
    const right = Math.round((this.#start.clientX - point.clientX) / viewport.cellSize);
    actions.pan(down - this.#panned.down, right - this.#panned.right);
    this.#panned = { down, right };
  }
}
