// What this tab keeps over a reload: its game and board, its place on that and its switches.
//
// A duplicated tab starts with a copy of that. So a page holds a lock named after its game, and a
// page that finds the lock taken starts a game of its own.

const KEY = "minesweeper-np:tab:2";

let heldId = null;
let read = null;
let release = () => {};

function write(isClosed) {
  try {
    if (read) sessionStorage.setItem(KEY, JSON.stringify({ ...read(), isClosed }));
  } catch {
    // With storage switched off, a reload starts a new game.
  }
}

/** What was last remembered, unless another tab is playing that game. */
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

/** Keep what `values()` gives. It is asked again as the page closes, since a scroll tells nobody. */
export function remember(values) {
  const { id } = values();
  if (id !== heldId) {
    release();
    const released = new Promise((resolve) => (release = resolve));
    navigator.locks?.request(id, () => released).catch(() => {});
  }
  [heldId, read] = [id, values];
  write(false);
}

addEventListener("pagehide", () => write(true));
addEventListener("pageshow", () => write(false));
