// This tab's game on the server. The page sends what the player did and draws what comes back.

import { Refusal, ask } from "./api.js";
import { Queue } from "./queue.js";
import { recall, remember } from "./tab.js";

const NOT_FOUND = 404;

/** The `board` field that asks for another game like this one. */
const requestFor = ({ given, ...board }) => (given ? null : board);

export class RemoteGame {
  /** The server's last answer. */
  state = null;
  /** The player's switches, which outlast a reload. */
  modes = { hasOverlay: false, isFlagging: false };
  /** A game that was in progress when another board was chosen. */
  shelved = null;
  #viewport;
  #listeners;
  #queue;

  /** `listeners` has onState(state, cause), onProblem(error) and onBusy(isBusy). */
  constructor(viewport, listeners) {
    this.#viewport = viewport;
    this.#listeners = listeners;
    this.#queue = new Queue(listeners.onBusy);
  }

  /** Whether the state is about to be replaced. */
  get isBusy() {
    return this.#queue.isBusy;
  }

  /** Go on with the tab's game, or start the server's default one. */
  resume() {
    this.#enqueue(async () => {
      const saved = await recall();
      if (!saved) return this.#create(null);
      this.modes = saved.modes;
      this.shelved = saved.shelved;
      return this.#open(saved);
    });
  }

  /** Start a game on `board`, or on the server's default one if that is null. */
  start(board, onProblem) {
    this.#enqueue(async () => {
      const { problem } = board ? await ask("boards/check", { board }) : {};
      if (problem) throw new Error(problem);
      return this.#create(board, { shelves: this.state?.status === "playing" });
    }, onProblem);
  }

  /** Go back to the shelved game. One that is in progress takes its place. */
  unshelve() {
    this.#enqueue(async () => {
      const { shelved } = this;
      if (!shelved) return;
      this.shelved = this.state.status === "playing" ? this.#bookmark() : null;
      await this.#open(shelved);
    });
  }

  /** Send a request about the game, once those before it are answered. */
  request(route, fields) {
    this.#enqueue(async () => this.state && this.#send(this.state, route, fields));
  }

  /** Fetch the window afresh. A request that is still waiting will do that anyway. */
  refresh() {
    if (this.state && !this.#queue.waiting) this.request("view");
  }

  toggle(mode) {
    this.modes[mode] = !this.modes[mode];
    this.#remember();
  }

  #enqueue(job, onProblem = this.#listeners.onProblem) {
    this.#queue.add(() => job().catch(onProblem));
  }

  #bookmark() {
    const { id, board, window } = this.state;
    return { id, board, top: window.top, left: window.left };
  }

  #open(bookmark) {
    this.#viewport.moveTo(bookmark.top, bookmark.left);
    return this.#send(bookmark, "view");
  }

  async #send({ id, board }, route, fields) {
    try {
      const sight = { window: this.#viewport.wanted(), overlay: this.modes.hasOverlay };
      this.#accept(await ask(`games/${id}/${route}`, { ...fields, ...sight }), { route, ...fields });
    } catch (error) {
      if (error.status !== NOT_FOUND) throw error;
      await this.#replaceLost(requestFor(board), id);
      this.#queue.clear(); // those clicks were meant for the lost board
    }
  }

  async #replaceLost(board, id) {
    try {
      await this.#create(board, { wasLost: true, replaces: id });
    } catch (error) {
      if (!board || !(error instanceof Refusal)) throw error;
      await this.#replaceLost(null, id); // a new server may not take the old board
    }
  }

  async #create(board, { shelves, wasLost, replaces = (shelves ? this.shelved : this.state)?.id } = {}) {
    const window = { ...this.#viewport.wanted(), top: 0, left: 0 };
    const state = await ask("games", { board, replaces, window, overlay: this.modes.hasOverlay });
    if (shelves) this.shelved = this.#bookmark();
    this.#viewport.moveTo(0, 0);
    this.#accept(state, { route: "create", wasLost });
  }

  #accept(state, cause) {
    this.state = state;
    if (state.status === "won" || state.status === "lost") this.shelved = null;
    this.#remember();
    this.#listeners.onState(state, cause);
  }

  #remember() {
    remember({ ...this.#bookmark(), modes: this.modes, shelved: this.shelved });
  }
}
