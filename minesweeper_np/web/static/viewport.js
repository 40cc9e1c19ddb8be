// How large the cells are, and which of them the page asks for.

const MAX_WINDOW_SIDE = 128; // the server's limit
const SMALLEST_CELL = 21;
const LARGEST_CELL = 46;
const isTouch = matchMedia("(pointer: coarse)");

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

const windowCell = () => (isTouch.matches ? 32 : 28);

/** The pixels that the header, the scores and the tools leave to the board. */
function room(isWindowed) {
  const width = document.body.clientWidth;
  const isNarrow = width <= 760;
  const controls = isWindowed ? (isNarrow ? 130 : 46) : 0;
  return {
    width: width - (isNarrow ? 32 : 80),
    height: Math.max(document.documentElement.clientHeight - 325 - controls, 270),
  };
}

/** The size of the cells of a board that is drawn whole. */
function wholeBoardCell({ rows, cols }, { width, height }) {
  if (cols * SMALLEST_CELL <= width) {
    return clamp(Math.floor(Math.min(width / cols, height / rows)), SMALLEST_CELL, LARGEST_CELL);
  }
  // It must scroll sideways anyway. Half a cell at the edge shows that there is more.
  return Math.floor(width / (Math.floor(width / windowCell()) + 0.4));
}

export class Viewport {
  /** Whether the board is too large to be sent whole. */
  isWindowed = false;
  cellSize = 0;
  #top = 0;
  #left = 0;
  #board = null;

  /** The window to ask for. It runs ahead of the drawn one while the player pans. */
  wanted() {
    const { width, height } = room(true);
    const fit = (pixels) => clamp(Math.floor(pixels / windowCell()), 1, MAX_WINDOW_SIDE);
    return { top: this.#top, left: this.#left, rows: fit(height), cols: fit(width) };
  }

  /** Take in the board that the server sent, and size `frame`'s cells for it. */
  fit({ board, window }, frame) {
    this.#board = board;
    this.isWindowed = window.rows < board.rows || window.cols < board.cols;
    const space = room(this.isWindowed);
    this.cellSize = this.isWindowed ? windowCell() : wholeBoardCell(board, space);
    frame.style.setProperty("--cell", `${this.cellSize}px`);
    frame.style.setProperty("--most-height", `${Math.max(space.height, 16 * this.cellSize)}px`);
    this.moveBy(0, 0);
  }

  moveTo(top, left) {
    this.#top = top;
    this.#left = left;
  }

  /** Pan, as far as the board's edge. Returns whether the window moved. */
  moveBy(down, right) {
    const { top, left, rows, cols } = this.wanted();
    if (!this.isWindowed) this.moveTo(0, 0);
    else this.moveTo(clamp(top + down, 0, this.#board.rows - rows), clamp(left + right, 0, this.#board.cols - cols));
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

  /** Pan just far enough to show the cell. */
  include(cell) {
    const nearest = this.nearest(cell);
    return this.moveBy(cell.row - nearest.row, cell.col - nearest.col);
  }
}
