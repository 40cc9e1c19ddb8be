// The numbers of the rows and columns, which a proof needs because it names cells by them.

import { byId } from "../dom.js";

const MOST_LEVEL_DIGITS = 4; // a longer number is wider than its column, and is set on its side
const MOST_MARGIN_DIGITS = 3; // a longer number outgrows the margin, and lies over the first cells
const COVERED_CELLS = 2;

function draw(ruler, first, count, named, isCrowded) {
  const labels = Array.from({ length: count }, (_, step) => {
    const label = document.createElement(named.includes(first + step) ? "b" : "span");
    return Object.assign(label, { textContent: first + step });
  });
  ruler.replaceChildren(...labels);
  const digits = String(first + count - 1).length;
  ruler.classList.toggle("long", digits > MOST_LEVEL_DIGITS);
  ruler.classList.toggle("far", isCrowded && digits > MOST_MARGIN_DIGITS);
}

/** Label a window, and stress the rows and columns of the `named` cells. With none, there are no labels. */
export function drawRulers({ top, left, rows, cols }, named) {
  const [ys, xs] = [named.map(([row]) => row), named.map(([, col]) => col)];
  // At the board's edge the window cannot pan a cell out from under the labels, so they change sides.
  draw(byId("row-labels"), top, named.length && rows, ys, Math.min(...xs) < COVERED_CELLS);
  draw(byId("col-labels"), left, named.length && cols, xs, Math.min(...ys) < COVERED_CELLS);
}
