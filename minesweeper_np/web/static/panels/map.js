// The map of a huge board: what is open, what is left, and where the window is.

import { clamp } from "../board/viewport.js";
import { ask } from "../connection/api.js";
import { isOver } from "../connection/remote.js";
import { byId } from "../dom.js";

const SHORTEST_PAUSE_MS = 250;
const PAUSE_MS_PER_SECOND_SPENT = 4000; // so the server spends at most a fifth of its time on maps
const FULL = 9;
const MOST_BLOCKS = 64; // along a side, as the server makes them
const REACH_PX = 10; // a block can be one pixel high, so a click this near to it counts
const TITLES = {
  left: "Orange marks what is left to do. Click to go there.",
  numbers: "Grey marks where the numbers are. Click to go there.",
};

const map = byId("map");
const canvas = map.querySelector("canvas");

let wanted = null; // the state that the map should show
let drawn = "";
let dots = []; // the blocks that are worth a visit, as { y, x }
let isFetching = false;

const versionOf = ({ id, status, opened, before_loss }) => [id, status, opened, before_loss].join();

export const showsNumbers = (state) => isOver(state) && !state.before_loss;

/** Blue is untouched, and orange is unfinished. One cell that is left must show, however large its block. */
function colourOf(digit, isOfNumbers) {
  if (isOfNumbers) return [130, 138, 158, 70 + 16 * digit];
  return digit < FULL ? [240, 130, 30, 140 + 14 * digit] : [120, 145, 215, 200];
}

function paint(answer) {
  const [digits, isOfNumbers] = [answer.map, showsNumbers(answer)];
  Object.assign(canvas, { height: digits.length, width: digits[0].length });
  const image = new ImageData(canvas.width, canvas.height);
  dots = [];
  [...digits.join("")].forEach((digit, place) => {
    if (digit > 0) image.data.set(colourOf(digit, isOfNumbers), 4 * place);
    if (digit > 0 && digit < FULL) dots.push({ y: Math.floor(place / canvas.width), x: place % canvas.width });
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  map.title = isOfNumbers ? TITLES.numbers : TITLES.left;
  map.dataset.unfinished = digits.join("").replaceAll("0", "").length;
}

/** A map is a pass over the whole board, so it is fetched apart from the moves, and less often. */
async function catchUp() {
  isFetching = true;
  while (versionOf(wanted) !== drawn) {
    drawn = versionOf(wanted);
    // If this fails, the next move reports the problem.
    const sight = { window: { rows: 1, cols: 1 }, before_loss: wanted.before_loss };
    const answer = await ask(`games/${wanted.id}/map`, sight).catch(() => null);
    if (answer) paint(answer);
    const pause = Math.max(SHORTEST_PAUSE_MS, PAUSE_MS_PER_SECOND_SPENT * (answer?.cost ?? 0));
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  isFetching = false;
}

export function drawMap(state) {
  const { board, window } = (wanted = state);
  const shares = {
    "--x": window.left / Math.max(board.cols - window.cols, 1),
    "--y": window.top / Math.max(board.rows - window.rows, 1),
    "--width": window.cols / board.cols,
    "--height": window.rows / board.rows,
  };
  for (const [name, share] of Object.entries(shares)) map.style.setProperty(name, `${100 * share}%`);
  if (!isFetching) catchUp();
}

/** The block that is worth a visit and nearest to a point of the map, if one is within reach. */
function dotNear({ offsetX, offsetY }) {
  const [height, width] = [map.clientHeight / canvas.height, map.clientWidth / canvas.width];
  const gap = (block, size, point) => point - clamp(point, block * size, (block + 1) * size);
  const distance = ({ y, x }) => Math.hypot(gap(y, height, offsetY), gap(x, width, offsetX));
  const [nearest] = dots.toSorted((one, other) => distance(one) - distance(other));
  return nearest && distance(nearest) <= REACH_PX ? nearest : null;
}

/** `actions` has jump(cell), and seek(cell) for what is left in the block of a cell. */
export function listenToMap(actions) {
  map.addEventListener("click", (event) => {
    const { rows, cols } = wanted.board;
    const dot = dotNear(event);
    if (dot) return actions.seek({ row: dot.y * Math.ceil(rows / MOST_BLOCKS), col: dot.x * Math.ceil(cols / MOST_BLOCKS) });
    const row = Math.floor((rows * event.offsetY) / map.clientHeight);
    actions.jump({ row, col: Math.floor((cols * event.offsetX) / map.clientWidth) });
  });
}
