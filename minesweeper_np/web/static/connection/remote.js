// This tab's game on the server. The page sends what the player did and draws what comes back.

import { Refusal, ask } from "./api.js";
import { Queue } from "./queue.js";
import { recall, remember } from "./tab.js";

const NOT_FOUND = 404;

export const isOver = ({ status }) => status === "won" || status === "lost";

/** The `board` field that asks for another game like this one. */
const requestFor = ({ given, ...board }) => (given ? null : board);

export class RemoteGame {
  /** The server's last answer. */
  state = null;
  /** The player's switches, which outlast a reload. */
  modes = { hasOverlay: false, isFlagging: false };
  /** A game that was in progress when another was started. */
  shelved = null;
  #looksBack = false;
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
      if (!saved) return this.#create({});
      this.modes = saved.modes;
      this.shelved = saved.shelved;
      return this.#open(saved);
    });
  }

  /** Start a game on `board`, or if that is null on the server's default one, unless `signal` calls it off. */
  start(board, { onProblem = this.#listeners.onProblem, signal } = {}) {
    this.#enqueue(async () => {
      const { problem } = board ? await ask("boards/check", { board }, signal) : {};
      if (problem) throw new Error(problem);
      signal?.throwIfAborted();
      await this.#create({ board }, { shelves: this.#isInProgress });
    }, (error) => signal?.aborted || onProblem(error));
  }

  /** Start again. A game in progress is shelved, and its successor takes its place. */
  reset() {
    this.#enqueue(async () => {
      if (!this.state) return;
      if (!this.#isInProgress) return this.#send(this.state, "reset");
      await this.#orReplace(this.state, () => this.#create({ after: this.state.id }, { shelves: true }));
    });
  }

  /** Go back to the shelved game. One that is in progress takes its place. */
  unshelve() {
    this.#enqueue(async () => {
      const { shelved } = this;
      if (!shelved) return;
      this.shelved = this.#isInProgress ? this.#bookmark() : null;
      await this.#open(shelved);
    });
  }

  /** Send a request about the game, once those before it are drawn. Only then is `fields()` asked. */
  request(route, fields = () => ({})) {
    this.#enqueue(async () => this.state && this.#send(this.state, route, fields()));
  }

  /** Have the next answers show the position before the loss, with its probabilities, or the end again. */
  lookBack(isOn) {
    this.#looksBack = isOn;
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

  get #isInProgress() {
    return this.state?.status === "playing";
  }

  #bookmark() {
    const { id, board } = this.state;
    return { id, board, ...this.#viewport.place };
  }

  #open(bookmark) {
    this.#viewport.place = bookmark;
    return this.#send(bookmark, "view");
  }

  #send(game, route, fields) {
    this.#looksBack ||= route === "hint"; // it may have been asked for before the loss was drawn
    this.#looksBack &&= route !== "reset" && game === this.state && game.status === "lost";
    const overlay = this.modes.hasOverlay || this.#looksBack;
    const body = { ...fields, window: this.#viewport.wanted(), overlay, before_loss: this.#looksBack };
    return this.#orReplace(game, async () => {
      this.#accept(await ask(`games/${game.id}/${route}`, body), { route, ...fields });
    });
  }

  /** Do `work` on a game, or start another like it if the server no longer has it. */
  async #orReplace({ id, board }, work) {
    try {
      await work();
    } catch (error) {
      if (error.status !== NOT_FOUND) throw error;
      await this.#replaceLost(requestFor(board), id);
      this.#queue.clear(); // those clicks were meant for the lost board
    }
  }

  async #replaceLost(board, id) {
    try {
      await this.#create({ board }, { wasLost: true, replaces: id });
    } catch (error) {
      if (!board || !(error instanceof Refusal)) throw error;
      await this.#replaceLost(null, id); // a new server may not take the old board
    }
  }

  /** `source` has the `board` of the new game, or the id of the game that it comes `after`. */
  async #create(source, { shelves, wasLost, replaces = (shelves ? this.shelved : this.state)?.id } = {}) {
    const place = source.after ? this.#viewport.place : { top: 0, left: 0 };
    const window = { ...this.#viewport.wanted(), top: place.top, left: place.left };
    const state = await ask("games", { ...source, replaces, window, overlay: this.modes.hasOverlay });
    if (shelves) this.shelved = this.#bookmark();
    this.#viewport.place = place;
    this.#accept(state, { route: "create", wasLost });
  }

  #accept(state, cause) {
    // The shelf outlasts the end of the next game, which one hasty click can bring about.
    if (this.state && isOver(this.state) && state.status === "ready") this.shelved = null;
    this.state = state;
    this.#remember();
    this.#listeners.onState(state, cause);
  }

  #remember() {
    remember(() => ({ ...this.#bookmark(), modes: this.modes, shelved: this.shelved }));
  }
}
