// This tab's game on the server. The page sends what the player did and draws what comes back.

import { ask } from "./api.js";
import { Queue } from "./queue.js";
import { recall, remember } from "./tab.js";

const NOT_FOUND = 404;

export class RemoteGame {
  /** The server's last answer. */
  state = null;
  hasOverlay = false;
  #viewport;
  #listeners;
  #queue;

  /** `listeners` has onState(state, cause), onProblem(error) and onBusy(isBusy). */
  constructor(viewport, listeners) {
    this.#viewport = viewport;
    this.#listeners = listeners;
    this.#queue = new Queue(listeners.onBusy);
  }

  /** Go on with the tab's game, or start the server's default one. */
  resume() {
    this.#enqueue(async () => {
      const saved = await recall();
      if (!saved) return this.#create(null);
      this.hasOverlay = saved.hasOverlay;
      this.#viewport.moveTo(saved.top, saved.left);
      return this.#send(saved.id, "view");
    });
  }

  /** Start a game on `board`, or on the server's default one if that is null. */
  start(board, onProblem) {
    this.#enqueue(() => this.#create(board), onProblem);
  }

  move(action, { row, col }) {
    this.#request("move", { action, row, col });
  }

  reset() {
    this.#request("reset");
  }

  hint() {
    this.#request("hint");
  }

  /** Fetch the window afresh. A request that is still waiting will do that anyway. */
  refresh() {
    if (this.state && !this.#queue.waiting) this.#request("view");
  }

  #request(route, fields) {
    this.#enqueue(() => this.#send(this.state.id, route, fields));
  }

  #enqueue(job, onProblem = this.#listeners.onProblem) {
    this.#queue.add(() => job().catch(onProblem));
  }

  async #send(id, route, fields) {
    try {
      const sight = { window: this.#viewport.wanted(), overlay: this.hasOverlay };
      this.#accept(await ask(`games/${id}/${route}`, { ...fields, ...sight }), { route, ...fields });
    } catch (error) {
      if (error.status !== NOT_FOUND) throw error;
      const { given, ...board } = this.state?.board ?? { given: true };
      await this.#create(given ? null : board, { wasLost: true });
      this.#queue.clear(); // those clicks were meant for the lost board
    }
  }

  async #create(board, cause) {
    const window = { ...this.#viewport.wanted(), top: 0, left: 0 };
    const state = await ask("games", { board, replaces: this.state?.id, window, overlay: this.hasOverlay });
    this.#viewport.moveTo(0, 0);
    this.#accept(state, { route: "create", ...cause });
  }

  #accept(state, cause) {
    this.state = state;
    const { top, left } = state.window;
    remember({ id: state.id, top, left, hasOverlay: this.hasOverlay });
    this.#listeners.onState(state, cause);
  }
}
