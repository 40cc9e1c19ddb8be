// The counter, the timer, the status and the facts under the board.

import { byId, grouped, setText } from "./dom.js";

const STATUS_WORDS = { ready: "Ready", playing: "Playing", won: "You won!", lost: "You lost" };

let nextTick;

export function stopTimer() {
  clearTimeout(nextTick);
}

/** The server keeps the time. Between its answers the page only counts on from the last one. */
function drawTimer({ elapsed, status }) {
  const received = performance.now();
  function tick() {
    const seconds = elapsed + (status === "playing" ? (performance.now() - received) / 1000 : 0);
    setText("timer", Math.floor(seconds));
    if (status === "playing") nextTick = setTimeout(tick, 1000 * (1 - (seconds % 1)));
  }
  stopTimer();
  tick();
}

export function drawScores(state) {
  const { board, status, opened, safe, seed, index } = state;
  byId("game").dataset.status = status;
  setText("status", STATUS_WORDS[status]);
  setText("mines-left", state.mines_left);
  drawTimer(state);
  byId("progress").style.setProperty("--done", `${(100 * opened) / Math.max(safe, 1)}%`);
  const mines = `${grouped(board.mines)} ${board.mines === 1 ? "mine" : "mines"}`;
  setText("size", `${grouped(board.rows)} × ${grouped(board.cols)}, ${mines}`);
  setText("opened", `${grouped(opened)} of ${grouped(safe)} safe cells opened`);
  setText("seed", seed === null ? "" : `seed ${seed}, index ${index}`);
}
