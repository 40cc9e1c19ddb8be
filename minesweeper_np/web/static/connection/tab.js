// What this tab keeps over a reload: its game and board, its window and its switches.
//
// A duplicated tab starts with a copy of that. So a page holds a lock named after its game, and a
// page that finds the lock taken starts a game of its own.

const KEY = "minesweeper-np:tab:2";

let kept = null;
let release = () => {};

function write(isClosed) {
  try {
    if (kept) sessionStorage.setItem(KEY, JSON.stringify({ ...kept, isClosed }));
  } catch {
    // With storage switched off, a reload starts a new game.
  }
}

/** What was last given to `remember`, unless another tab is playing that game. */
export async function recall() {
  try {
    const saved = JSON.parse(sessionStorage.getItem(KEY));
    // After a reload the old page's lock may linger for a moment.
    if (!saved || saved.isClosed || !navigator.locks) return saved;
    return await navigator.locks.request(saved.id, { ifAvailable: true }, (lock) => lock && saved);
  } catch {
    return null;
  }
}

export function remember(values) {
  if (values.id !== kept?.id) {
    release();
    const released = new Promise((resolve) => (release = resolve));
    navigator.locks?.request(values.id, () => released).catch(() => {});
  }
  kept = values;
  write(false);
}

addEventListener("pagehide", () => write(true));
addEventListener("pageshow", () => write(false));
