// Each model's progress, by phase.

import { change, h } from "./dom.js";
import { count, label, usd } from "./format.js";
import { callsDone, callsLeft } from "./pace.js";
import { meter, scroller, select, table } from "./parts.js";
import { inFocus, matches, standsFor } from "./picks.js";

const FEW = 6; // models that need no search

export const isJudge = (model) => model.name.endsWith(" (judge)");

const share = (model) => callsDone(model) / (callsDone(model) + callsLeft(model));
const ORDERS = {
  audit: ["As in the audit", () => 0],
  name: ["By name", (a, b) => a.name.localeCompare(b.name, "en", { numeric: true })],
  progress: ["Least done first", (a, b) => share(a) - share(b)],
  refused: ["Most refusals first", (a, b) => b.refused - a.refused],
  failed: [
    "Most failures first",
    (a, b) => Boolean(b.stop_reason) - Boolean(a.stop_reason) || b.failed - a.failed,
  ],
  cost: ["Dearest first", (a, b) => b.cost_usd - a.cost_usd],
};

const scored = ({ sheets, unscored_sheets: unscored }) => ({
  done: sheets.done - unscored,
  total: sheets.total,
});

// Heading, field, the class of a count above zero, and whether the column stays when all are zero.
const TALLIES = [
  ["At the vendor", "at_vendor"],
  ["Refused", "refused", null, true],
  ["Invalid", "invalid", null, true],
  ["Cut off", "cut_off"],
  ["Failed", "failed", "amiss", true],
];

/** Lists the progress columns, as a heading and a model's phase: items by noun, then sheets. */
function phasesOf(models) {
  const nouns = new Set(models.flatMap((model) => Object.keys(model.items)));
  const items = [...nouns].map((noun) => [label(`${noun}s`), (model) => model.items[noun]]);
  const isScored = models.some((model) => model.sheets.total);
  return isScored ? [...items, ["Sheets scored", scored]] : items;
}

export function modelTable({ models }, picks) {
  const phases = phasesOf(models);
  const tallies = TALLIES.filter(([, key, , stays]) => stays || models.some((model) => model[key]));
  const numbers = [...tallies.map(([heading]) => `>${heading}`), ">Cost"];
  const columns = ["Model", ...phases.map(([heading]) => heading), ...numbers];
  const shown = models.filter((model) => matches(picks, model.name)).sort(ORDERS[picks.order][1]);
  return h(
    "section.card.flush.models",
    h("header", h("h2", "Models"), models.length > FEW && tools(picks)),
    scroller(
      "Progress by model",
      table(
        "progress",
        columns,
        shown.map((model) => row(model, phases, tallies, picks)),
      ),
      !shown.length && h("p.empty.muted", "No model has that in its name."),
    ),
  );
}

function tools(picks) {
  const orders = Object.entries(ORDERS).map(([order, [words]]) => [order, words]);
  return h(
    "div.tools",
    h("input", {
      type: "search",
      placeholder: "Find a model",
      "aria-label": "Find a model",
      value: picks.filter,
      oninput: (event) => change(picks, { filter: event.target.value }),
    }),
    select(orders, picks.order, (order) => change(picks, { order }), "Order"),
  );
}

function row(model, phases, tallies, picks) {
  const tally = (heading, value, words, mark) =>
    h("td.number", { "data-label": heading, class: value ? mark : "muted" }, words(value));
  return h(
    "tr",
    {
      ...standsFor(picks, model.name),
      class: [inFocus(picks) === model.name && "focus", model.stop_reason && "halted"]
        .filter(Boolean)
        .join(" "),
    },
    h(
      "th",
      { scope: "row" },
      h(
        "div",
        h("bdi", { title: model.name }, model.name),
        model.stop_reason && h("span.tag", "stopped"),
      ),
    ),
    phases.map(([heading, phaseOf]) => {
      const { done, total } = phaseOf(model) ?? { done: 0, total: 0 };
      if (!total) return h("td.phase.muted", { "data-label": heading }, "–");
      return h(
        "td.phase",
        { "data-label": heading },
        h("span", count(done), h("span.muted", ` / ${count(total)}`)),
        meter({ done, total }, heading),
      );
    }),
    tallies.map(([heading, key, mark]) => tally(heading, model[key], count, mark)),
    tally("Cost", model.cost_usd - model.estimated_usd, model.unpriced ? () => "unknown" : usd),
  );
}
