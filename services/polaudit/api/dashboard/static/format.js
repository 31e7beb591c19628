// Numbers, money and times, as words.

const fixed = (number, digits) =>
  number.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const sum = (list, part) => list.reduce((total, one) => total + part(one), 0);
export const count = (number) => fixed(number, 0);
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const usd = (amount) => `$${fixed(amount, amount > 0 && amount < 0.1 ? 4 : 2)}`;
export const range = (ends, word) => [...new Set(ends.map(word))].join(" to ");
export const rate = (perSecond) => fixed(perSecond, perSecond < 10 ? 1 : 0);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/[.!?]?$/, (end) => end || ".");

/** Rounds down, so that 100% means all. */
export const percent = ({ done, total }) => `${total ? Math.floor((100 * done) / total) : 0}%`;

export function score(value, digits = 2) {
  return fixed(Number(value.toFixed(digits)) + 0, digits).replace("-", "−");
}

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${count(minutes / (24 * 60))} days`;
}

export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");
export const when = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
