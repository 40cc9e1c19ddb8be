// A hint on show: its marks on the board and its words, one step of its proof at a time.

import { counted } from "../dom.js";

const CELL_NAME = /\((\d+), (\d+)\)/g;

export const asCell = ([row, col]) => ({ row, col });

/** Such as "2 mines and 1 safe cell". */
function findingsOf({ mines, safe }) {
  const kinds = [mines.length && counted(mines.length, "mine"), safe.length && counted(safe.length, "safe cell")];
  return kinds.filter(Boolean).join(" and ");
}

export class ShownHint {
  #hint;
  #step = 0;
  #isTurned = false;

  constructor(hint) {
    this.#hint = hint;
    this.cell = hint.cell && asCell(hint.cell);
    this.hasProof = hint.steps.length > 0;
    this.hasSteps = hint.steps.length > 1;
  }

  /** Go forward or back through the proof, and round from its end to its start. */
  turn(by) {
    const { length } = this.#hint.steps;
    if (length) this.#step = (this.#step + by + length) % length;
    this.#isTurned = true;
  }

  /** The cells whose coordinates stand in the words. */
  get named() {
    if (!this.hasProof) return [];
    const names = this.#hint.steps[this.#step].text.matchAll(CELL_NAME);
    return [this.#hint.cell, ...Array.from(names, (name) => name.slice(1).map(Number))];
  }

  /** The cells to mark, under the name of each mark's class. */
  get marks() {
    const { cell, risk, steps } = this.#hint;
    if (!cell) return {};
    const sofar = steps.slice(0, this.#step + 1);
    return {
      hinted: [cell],
      risky: risk > 0 ? [cell] : [],
      named: this.named,
      clue: steps[this.#step]?.clues ?? [],
      "proved-safe": sofar.flatMap((step) => step.safe).filter((safe) => String(safe) !== String(cell)),
      "proved-mine": sofar.flatMap((step) => step.mines),
    };
  }

  /** The cells that this step speaks of, the most needed last: the ringed one, until a step is asked for. */
  get subjects() {
    const [goal = this.#hint.cell, ...others] = this.named;
    if (!goal) return [];
    const isOnTheWay = this.#isTurned && this.#step < this.#hint.steps.length - 1;
    return (isOnTheWay ? [goal, ...others] : [...others, goal]).map(asCell);
  }

  /** The conclusion as the `lead`, the reasoning as the `text`, and the `longest` that those two get. */
  get words() {
    const { message, steps, note } = this.#hint;
    if (!this.hasProof) return { text: message };
    const all = steps.map((step, index) => {
      const count = this.hasSteps ? ` Step ${index + 1} of ${steps.length} finds ${findingsOf(step)}.` : "";
      const text = index === steps.length - 1 && note ? `${step.text} ${note}` : step.text;
      return { lead: `(${this.#hint.cell.join(", ")}) is safe.${count}`, text };
    });
    const longest = all.reduce((one, other) => (other.text.length > one.text.length ? other : one));
    return { ...all[this.#step], longest: this.hasSteps && `${longest.lead}\n${longest.text}` };
  }
}
