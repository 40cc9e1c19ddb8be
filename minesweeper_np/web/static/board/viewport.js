// How large the cells are, and which of them the page asks for.

import { byId } from "../dom.js";
import { aimScroll, arrange, isWide, placeHints, room, scrolledPart, scrolledPlace } from "./screen.js";

const MAX_WINDOW_SIDE = 128; // the server's limit
const SMALLEST_CELL = 20;
const LARGEST_CELL = 46;
const isTouch = matchMedia("(pointer: coarse)");

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

const windowCell = () => (isTouch.matches ? 32 : 28);
const windowed = () => ({ isWindowed: true, isBeside: isWide() });

/** The controls move beside a board that would otherwise be cut short, or shrunk to a speck. */
function arrangementOfWhole({ rows }) {
  const stacked = { isWindowed: false, isBeside: false };
  return { ...stacked, isBeside: isWide() && room(stacked).height < Math.max(rows * SMALLEST_CELL, 260) };
}

/** The size of the cells of a board that is drawn whole. It scrolls one way only, if that will do. */
function wholeBoardCell({ rows, cols }, { width, height }) {
  const fitting = [width / cols, height / rows].map(Math.floor).filter((size) => size >= SMALLEST_CELL);
  return Math.min(...fitting, fitting.length === 2 ? LARGEST_CELL : windowCell());
}

export class Viewport {
  /** Whether the board is too large to be sent whole. */
  isWindowed = false;
  cellSize = 0;
  #top = 0;
  #left = 0;
  #board = null;
  #size = null; // of the wanted window, when it was last placed

  /** Where the player is on the board: the corner of a window, or the `middle` of a board that scrolls. */
  get place() {
    return { top: this.#top, left: this.#left, middle: scrolledPlace() };
  }

  set place({ top, left, middle = {} }) {
    this.#moveTo(top, left);
    aimScroll(middle);
  }

  /** The window to ask for. It runs ahead of the drawn one while the player pans. */
  wanted() {
    const { width, height } = room(windowed());
    const fit = (pixels) => clamp(Math.floor(pixels / windowCell()), 1, MAX_WINDOW_SIDE);
    return { top: this.#top, left: this.#left, rows: fit(height), cols: fit(width) };
  }

  /** The cells that can be seen, which on a scrolling board are fewer than those sent. */
  visible() {
    if (this.isWindowed) return this.wanted();
    const { top, left, height, width } = scrolledPart();
    const cells = (pixels) => Math.round(pixels / this.cellSize);
    return { top: cells(top), left: cells(left), rows: Math.max(cells(height), 1), cols: Math.max(cells(width), 1) };
  }

  /** Lay the page out for the board that the server sent. */
  fit({ board, window }) {
    this.#board = board;
    this.isWindowed = window.rows < board.rows || window.cols < board.cols;
    const arrangement = this.isWindowed ? windowed() : arrangementOfWhole(board);
    const space = room(arrangement);
    arrange(arrangement);
    this.cellSize = this.isWindowed ? windowCell() : wholeBoardCell(board, space);
    placeHints(window.cols * this.cellSize);
    byId("stage").style.setProperty("--cell", `${this.cellSize}px`);
    byId("frame").style.maxHeight = `${space.height}px`;
    this.moveBy(0, 0);
  }

  /** Keep the middle of the window where it is, on a screen of a new size. */
  resize() {
    if (!this.#size) return;
    const shift = (side) => Math.trunc((this.#size[side] - this.wanted()[side]) / 2);
    this.moveBy(shift("rows"), shift("cols"));
  }

  #moveTo(top, left) {
    this.#top = top;
    this.#left = left;
  }

  /** Pan, as far as the board's edge. Returns whether the window moved. */
  moveBy(down, right) {
    const { top, left, rows, cols } = (this.#size = this.wanted());
    if (!this.isWindowed) this.#moveTo(0, 0);
    else this.#moveTo(clamp(top + down, 0, this.#board.rows - rows), clamp(left + right, 0, this.#board.cols - cols));
    return this.#top !== top || this.#left !== left;
  }

  centreOn({ row, col }) {
    const { top, left, rows, cols } = this.wanted();
    return this.moveBy(row - Math.floor(rows / 2) - top, col - Math.floor(cols / 2) - left);
  }

  /** The cell of the wanted window that is nearest to the one given. */
  nearest({ row, col }) {
    const { top, left, rows, cols } = this.isWindowed ? this.wanted() : { top: 0, left: 0, ...this.#board };
    return {
      row: clamp(row, top, Math.min(top + rows, this.#board.rows) - 1),
      col: clamp(col, left, Math.min(left + cols, this.#board.cols) - 1),
    };
  }

  holds(cell) {
    const { row, col } = this.nearest(cell);
    return row === cell.row && col === cell.col;
  }

  /** Pan just far enough to show the cell, and as much of a `margin` round it as there is room for. */
  include({ row, col }, margin = 0) {
    const { top, left, rows, cols } = this.wanted();
    const overhang = (place, start, length) => {
      const inset = Math.min(margin, Math.floor((length - 1) / 2));
      return place - clamp(place, start + inset, start + length - 1 - inset);
    };
    return this.moveBy(overhang(row, top, rows), overhang(col, left, cols));
  }
}
