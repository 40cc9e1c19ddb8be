// The counter, the timer, the status and the facts under the board.

import { byId, counted, grouped, setText } from "../dom.js";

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
  const { board, status, opened, safe, seed, index, method } = state;
  byId("game").dataset.status = status;
  setText("status", STATUS_WORDS[status]);
  setText("mines-left", status === "won" ? 0 : state.mines_left);
  drawTimer(state);
  byId("progress").style.setProperty("--done", `${(100 * opened) / Math.max(safe, 1)}%`);
  const isUnprotected = board.first_click === "any" && !board.no_guess && !board.given;
  const warning = isUnprotected ? ", and the first click may hit one" : "";
  setText("size", `${grouped(board.rows)} × ${grouped(board.cols)}, ${counted(board.mines, "mine")}${warning}`);
  setText("opened", `${grouped(opened)} of ${grouped(safe)} safe cells opened`);
  setText("seed", seed === null ? "" : `seed ${seed}, index ${index}${method === "repair" ? ", by repair" : ""}`);
}
