// The numbers of the rows and columns, which a proof needs because it names cells by them.

import { byId } from "../dom.js";

const MOST_LEVEL_DIGITS = 4; // a longer number is wider than its column, and is set on its side

function draw(ruler, first, count, named) {
  const labels = Array.from({ length: count }, (_, step) => {
    const label = document.createElement(named.includes(first + step) ? "b" : "span");
    return Object.assign(label, { textContent: first + step });
  });
  ruler.replaceChildren(...labels);
  ruler.classList.toggle("long", String(first + count - 1).length > MOST_LEVEL_DIGITS);
}

/** Label a window, and stress the rows and columns of the `named` cells. With none, there are no labels. */
export function drawRulers({ top, left, rows, cols }, named) {
  const isShown = named.length > 0;
  draw(byId("row-labels"), top, isShown ? rows : 0, named.map(([row]) => row));
  draw(byId("col-labels"), left, isShown ? cols : 0, named.map(([, col]) => col));
}
