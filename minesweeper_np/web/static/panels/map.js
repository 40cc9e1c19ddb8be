// The map of a huge board: what is open, what is left, and where the window is.

import { ask } from "../connection/api.js";
import { byId } from "../dom.js";

const SHORTEST_PAUSE_MS = 250;
const PAUSE_MS_PER_SECOND_SPENT = 4000; // so the server spends at most a fifth of its time on maps
const FULL = 9;

const map = byId("map");
const canvas = map.querySelector("canvas");

let wanted = null; // the state that the map should show
let drawn = "";
let isFetching = false;

const versionOf = ({ id, status, opened }) => [id, status, opened].join();

/** Blue is untouched, and orange is unfinished. One cell that is left must show, however large its block. */
function paint(digits) {
  Object.assign(canvas, { height: digits.length, width: digits[0].length });
  const image = new ImageData(canvas.width, canvas.height);
  [...digits.join("")].forEach((digit, place) => {
    if (digit > 0) image.data.set(digit < FULL ? [240, 130, 30, 140 + 14 * digit] : [120, 145, 215, 200], 4 * place);
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  map.dataset.unfinished = digits.join("").replaceAll("0", "").length;
}

/** A map is a pass over the whole board, so it is fetched apart from the moves, and less often. */
async function catchUp() {
  isFetching = true;
  while (versionOf(wanted) !== drawn) {
    drawn = versionOf(wanted);
    // If this fails, the next move reports the problem.
    const answer = await ask(`games/${wanted.id}/map`, { window: { rows: 1, cols: 1 } }).catch(() => null);
    if (answer) paint(answer.map);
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

/** `jump(cell)` hears where the map was clicked. */
export function listenToMap(jump) {
  map.addEventListener("click", ({ offsetX, offsetY }) => {
    const row = Math.floor((wanted.board.rows * offsetY) / map.clientHeight);
    jump({ row, col: Math.floor((wanted.board.cols * offsetX) / map.clientWidth) });
  });
}
