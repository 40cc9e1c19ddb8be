// Draws the window of the board. The elements are kept, and only those that changed are touched.

const STATES = [..."012345678", "covered", "flag", "mine", "exploded"]; // by the view's code
const WORDS = { 0: "empty", 1: "1 mine nearby", covered: "covered", flag: "flagged", mine: "mine", exploded: "exploded mine" };
const RIPPLE_MS_PER_CELL = 14;
const LONGEST_RIPPLE_MS = 120;
// Each animated cell is a layer for the browser to compose at every frame, which a busy machine
// cannot do for many cells, nor for a player who is already making the next move.
const MOST_RIPPLED_CELLS = 60;
const HURRIED_MS = 700;

const isNumber = (element) => /^[1-8]$/.test(element.dataset.state);
export const cellOf = (element) => ({ row: Number(element.dataset.row), col: Number(element.dataset.col) });

const isTile = (state) => state === "covered" || state === "flag";

function withRole(role, children = []) {
  const element = document.createElement("div");
  element.setAttribute("role", role);
  element.append(...children);
  return element;
}

function place(element, row, col) {
  Object.assign(element.dataset, { row, col });
  element.setAttribute("aria-colindex", col + 1);
}

function paint(element, state, percent) {
  const { dataset } = element;
  dataset.state = state;
  element.textContent = isNumber(element) ? state : "";
  let words = WORDS[state] ?? `${state} mines nearby`;
  if (percent === undefined) {
    delete dataset.percent;
  } else {
    dataset.percent = percent;
    element.style.setProperty("--percent", percent);
    words += `, ${percent}% chance of a mine`;
  }
  element.setAttribute("aria-label", `Row ${dataset.row}, column ${dataset.col}: ${words}`);
}

/** The class that animates a cell's change, spreading out from the cell that was played. */
function animation(element, before, played) {
  const { state } = element.dataset;
  if (state === "flag" && before === "covered") return "planted";
  if (!isTile(before) || isTile(state) || state === "exploded") return "";
  const { row, col } = cellOf(element);
  const distance = Math.hypot(row - played.row, col - played.col);
  element.style.setProperty("--delay", `${Math.min(distance * RIPPLE_MS_PER_CELL, LONGEST_RIPPLE_MS)}ms`);
  return "opening";
}

export class Grid {
  #root;
  #rows = [];
  #window = { top: 0, left: 0, rows: 0, cols: 0 };
  #tabStop = null;
  #marked = [];
  #playedAt = -Infinity;

  constructor(root) {
    this.#root = root;
    root.addEventListener("animationend", ({ target }) => target.classList.remove("opening", "planted"));
  }

  /** The element of a cell, if it is in the window. */
  elementAt({ row, col }) {
    return this.#rows[row - this.#window.top]?.[col - this.#window.left];
  }

  /** Whether a cell shows a number; undefined if it is outside the window. */
  isNumberAt(cell) {
    const element = this.elementAt(cell);
    return element && isNumber(element);
  }

  /** Draw the server's state. `played` is the cell of the move that led to it, if any. */
  draw({ board, window, view, overlay }, played) {
    const old = this.#window;
    const isResized = window.rows !== old.rows || window.cols !== old.cols;
    const isMoved = isResized || window.top !== old.top || window.left !== old.left;
    const changes = [];
    if (isResized) this.#build(window);
    this.#window = window;
    this.#root.setAttribute("aria-rowcount", board.rows);
    this.#root.setAttribute("aria-colcount", board.cols);
    this.#rows.forEach((elements, y) => {
      if (isMoved) this.#root.children[y].setAttribute("aria-rowindex", window.top + y + 1);
      elements.forEach((element, x) => {
        const before = element.dataset.state;
        const state = STATES[view[y][x]];
        const percent = isTile(state) ? overlay?.percents?.[y][x].toString() : undefined;
        if (isMoved) place(element, window.top + y, window.left + x);
        else if (state === before && percent === element.dataset.percent) return;
        paint(element, state, percent);
        element.classList.remove("opening", "planted");
        changes.push([element, before]);
      });
    });
    if (played && !isMoved) this.#animate(changes, played);
  }

  #animate(changes, played) {
    const isHurried = performance.now() - this.#playedAt < HURRIED_MS;
    this.#playedAt = performance.now();
    if (isHurried || changes.length > MOST_RIPPLED_CELLS) return;
    for (const [element, before] of changes) {
      const name = animation(element, before, played);
      if (name) element.classList.add(name);
    }
  }

  /** Scroll a cell and its neighbours into sight. `scrollIntoView` would move the whole page too. */
  scrollTo(cell) {
    const box = this.elementAt(cell)?.getBoundingClientRect();
    if (!box) return;
    const frame = this.#root.parentElement;
    const shown = frame.getBoundingClientRect();
    const overhang = (start, end) =>
      Math.min(box[start] - box.width - shown[start], 0) || Math.max(box[end] + box.width - shown[end], 0);
    frame.scrollBy(overhang("left", "right"), overhang("top", "bottom"));
  }

  /** Make `cell` the board's one stop for the Tab key, and give it the focus if asked. */
  setTabStop(cell, takesFocus) {
    const element = this.elementAt(cell);
    if (!element) return;
    if (this.#tabStop) this.#tabStop.tabIndex = -1;
    this.#tabStop = element;
    element.tabIndex = 0;
    if (takesFocus) element.focus({ preventScroll: true });
  }

  /** Replace the marks. `marks` has a list of [row, col] under the name of each class. */
  mark(marks) {
    for (const [element, name] of this.#marked) element?.classList.remove(name);
    this.#marked = Object.entries(marks).flatMap(([name, cells]) =>
      cells.map(([row, col]) => [this.elementAt({ row, col }), name]),
    );
    for (const [element, name] of this.#marked) element?.classList.add(name);
  }

  /** Show the cells within `reach` of `cell` as held down; with no cell, none. */
  press(cell, reach = 0) {
    for (const element of this.#root.querySelectorAll(".pressed")) element.classList.remove("pressed");
    if (!cell) return;
    for (let row = cell.row - reach; row <= cell.row + reach; row++) {
      for (let col = cell.col - reach; col <= cell.col + reach; col++) {
        this.elementAt({ row, col })?.classList.add("pressed");
      }
    }
  }

  #build({ rows, cols }) {
    const newCell = () => Object.assign(withRole("gridcell"), { tabIndex: -1 });
    this.#rows = Array.from({ length: rows }, () => Array.from({ length: cols }, newCell));
    this.#root.replaceChildren(...this.#rows.map((elements) => withRole("row", elements)));
  }
}
