// Runs jobs one at a time, in the order given, so that quick clicks are neither lost nor reordered.

export class Queue {
  #jobs = [];
  #running = false;
  #onBusy;

  /** `onBusy` hears true when work starts, and false when none is left. */
  constructor(onBusy) {
    this.#onBusy = onBusy;
  }

  get isBusy() {
    return this.#running;
  }

  get waiting() {
    return this.#jobs.length;
  }

  add(job) {
    this.#jobs.push(job);
    if (!this.#running) this.#run();
  }

  clear() {
    this.#jobs = [];
  }

  async #run() {
    this.#running = true;
    this.#onBusy(true);
    while (this.#jobs.length) await this.#jobs.shift()().catch(reportError);
    this.#running = false;
    this.#onBusy(false);
  }
}
