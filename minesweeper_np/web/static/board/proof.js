// A hint on show: its marks on the board and its words, one step of its proof at a time.

export const asCell = ([row, col]) => ({ row, col });

export class ShownHint {
  #hint;
  #step = 0;

  constructor(hint) {
    this.#hint = hint;
    this.cell = hint.cell && asCell(hint.cell);
    this.hasSteps = hint.steps.length > 1;
  }

  /** Go forward or back through the proof, and round from its end to its start. */
  turn(by) {
    const { length } = this.#hint.steps;
    if (length) this.#step = (this.#step + by + length) % length;
  }

  /** The cells to mark, under the name of each mark's class. */
  get marks() {
    const { cell, risk, steps } = this.#hint;
    if (!cell) return {};
    const sofar = steps.slice(0, this.#step + 1);
    return {
      hinted: [cell],
      risky: risk > 0 ? [cell] : [],
      clue: steps[this.#step]?.clues ?? [],
      "proved-safe": sofar.flatMap((step) => step.safe).filter((safe) => String(safe) !== String(cell)),
      "proved-mine": sofar.flatMap((step) => step.mines),
    };
  }

  /** The cells that this step speaks of, with the one that most needs to be seen last. */
  get subjects() {
    const { clues = [], safe = [], mines = [] } = this.#hint.steps[this.#step] ?? {};
    return [...clues, ...mines, ...safe].map(asCell).concat(this.cell ?? []);
  }

  get words() {
    const { message, steps, note } = this.#hint;
    if (!steps.length) return message;
    const count = this.hasSteps && `Step ${this.#step + 1} of ${steps.length}.`;
    return [count, steps[this.#step].text, this.#step === steps.length - 1 && note].filter(Boolean).join(" ");
  }
}
