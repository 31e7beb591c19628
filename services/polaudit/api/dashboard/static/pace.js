// How fast an audit goes and when it will end, from the progress that this page has seen.

import { sum } from "./format.js";

const WINDOW_MS = 30_000;
const SHORTEST_MS = 900;
const TRAIL = 120; // rates kept for the small chart
const CALLS_TO_JUDGE_COST = 10;

export const callsDone = (model) => sum(Object.values(model.items), (phase) => phase.done);
export const callsAhead = (model) => model.calls_ahead;
export const callsLeft = (model) =>
  sum(Object.values(model.items), (phase) => phase.total - phase.done);

export class Pace {
  trail = [];
  #seen = [];
  #submission = null;

  see(audit, at) {
    if (audit.submitted_at !== this.#submission) [this.#seen, this.trail] = [[], []];
    this.#submission = audit.submitted_at;
    this.#seen.push({
      at,
      calls: audit.calls.done,
      sheets: sum(audit.models, (model) => model.sheets.done),
      models: new Map(audit.models.map((model) => [model.name, callsDone(model)])),
    });
    while (this.#seen.length > 2 && at - this.#seen[1].at >= WINDOW_MS) this.#seen.shift();
    if (this.calls !== null) this.trail = [...this.trail, this.calls].slice(-TRAIL);
  }

  /** Calls a second, or null until there are two samples to compare. */
  get calls() {
    return this.#rate((sample) => sample.calls);
  }

  /** Estimates from the slowest model, or from scoring once calls are done. Null if stalled. */
  secondsLeft(audit) {
    const rateOf = (model) => this.#rate((sample) => sample.models.get(model.name));
    const going = audit.models.filter(callsAhead);
    if (!going.length) {
      const scoring = this.#rate((sample) => sample.sheets);
      return scoring ? sheetsLeft(audit) / scoring : null;
    }
    const moving = going.filter(rateOf);
    if (!moving.length) return null;
    const together = sum(going, callsAhead) / sum(moving, rateOf);
    return Math.max(together, ...moving.map((model) => callsAhead(model) / rateOf(model)));
  }

  #rate(part) {
    const [first, last] = [this.#seen[0], this.#seen.at(-1)];
    if (!first || last.at - first.at < SHORTEST_MS) return null;
    return (1000 * Math.max(part(last) - part(first), 0)) / (last.at - first.at);
  }
}

/** Counts the sheets still to score, leaving out those of stopped models. */
export function sheetsLeft(audit) {
  return sum(audit.models, ({ sheets, stop_reason }) =>
    stop_reason ? 0 : sheets.total - sheets.done,
  );
}

/** Prices `left(model)` more calls at each model's mean. `unknown` counts models with no mean. */
export function costOfRest(models, left) {
  const open = models.filter(left);
  const paid = (model) => callsDone(model) - model.failed;
  const known = open.filter((model) => !model.unpriced && paid(model) >= CALLS_TO_JUDGE_COST);
  const cost = sum(known, (model) => (left(model) * model.cost_usd) / paid(model));
  return { cost, unknown: open.length - known.length };
}
