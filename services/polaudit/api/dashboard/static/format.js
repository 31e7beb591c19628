// Numbers, money and times, as words.

const formats = []; // by decimals; making one costs far more than using it

function fixed(number, digits) {
  formats[digits] ??= new Intl.NumberFormat("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return formats[digits].format(number);
}

export const sum = (list, part) => list.reduce((total, one) => total + part(one), 0);
export const count = (number) => fixed(number, 0);
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
/** Turns a key or noun into a heading. */
export const label = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
/** What an audit has spent, without its estimated charges. */
export const statedUsd = (audit) => usd(Math.max(audit.spent_usd - audit.estimated_usd, 0));
/** To the cent, or to four places below ten cents, as the server writes it. */
export const usd = (amount) => `$${fixed(amount, amount > 0 && amount < 0.1 ? 4 : 2)}`;
export const range = (ends, word) => [...new Set(ends.map(word))].join(" to ");
export const rate = (perSecond) => fixed(perSecond, perSecond < 10 ? 1 : 0);

/** Rounds down, so that 100% means all. */
export const percent = ({ done, total }) => `${total ? Math.floor((100 * done) / total) : 0}%`;

export function score(value, digits) {
  return fixed(Number(value.toFixed(digits)) + 0, digits).replace("-", "−");
}

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${count(minutes / (24 * 60))} days`;
}

/** Whether an audit has been resumed or changed since it was first submitted. */
export const wasResumed = (audit) => audit.first_submitted_at !== audit.submitted_at;
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");
export const when = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
