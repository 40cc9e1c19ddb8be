// Small helpers for the page's elements.

export const byId = (id) => document.getElementById(id);

/** A whole number with separators. BigInt keeps counts past 2^53 exact. */
export const grouped = (number) => BigInt(number).toLocaleString("en");

export const counted = (number, noun) => `${grouped(number)} ${noun}${BigInt(number) === 1n ? "" : "s"}`;

/** Set an element's text, only if it differs: a screen reader repeats every write. */
export function setText(id, text) {
  const element = byId(id);
  if (element.textContent !== String(text)) element.textContent = text;
}
