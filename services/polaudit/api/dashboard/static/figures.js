// An audit's headline figures.

import { h } from "./dom.js";
import {
  count,
  counted,
  duration,
  percent,
  rate,
  statedUsd,
  sum,
  usd,
  wasResumed,
  when,
} from "./format.js";
import { callsAhead, costOfRest, sheetsLeft } from "./pace.js";
import { estimate, meter } from "./parts.js";

/** Draws the figures. `live` is false while the server cannot be reached. */
export function figures(audit, pace, live) {
  const running = live && audit.state === "running";
  const { calls, possible_calls: possible } = audit;
  const more = possible ? `; further runs may add ${count(possible)}` : "";
  return h(
    "dl.figures",
    figure(
      "Progress",
      percent(calls),
      `${count(calls.done)} of ${count(calls.total)} calls${more}`,
      meter(calls, "Calls"),
    ),
    audit.at_vendor ? atVendor(audit) : audit.settled ? answers(audit) : speed(pace, running),
    audit.settled ? timeTaken(audit) : figure("Time left", ...timeLeft(audit, pace, live)),
    spend(audit, running),
    refusals(audit),
  );
}

function figure(name, value, note, picture) {
  return h(
    "div.card",
    { key: name },
    h("dt", name),
    h("dd", h("b", value), h("small", note), picture),
  );
}

function speed(pace, running) {
  const known = running && pace.calls !== null;
  const top = Math.max(...pace.trail, 1e-9);
  const points = pace.trail.map(
    (one, at) => `${(100 * at) / (pace.trail.length - 1)},${19 - (18 * one) / top}`,
  );
  const trail =
    pace.trail.length > 1 &&
    h(
      "svg.trail",
      { viewBox: "0 0 100 20", preserveAspectRatio: "none", "aria-hidden": "true" },
      h("polygon", { points: `0,20 ${points.join(" ")} 100,20` }),
      h("polyline", { points: points.join(" ") }),
    );
  return figure(
    "Calls a second",
    known ? rate(pace.calls) : "–",
    known && "over the last 30 s",
    trail,
  );
}

function atVendor({ at_vendor: out }) {
  const batches = out.batches === 1 ? "1 batch" : `${count(out.batches)} batches`;
  const cost = out.reserved_usd > 0 && ` · at most ${usd(out.reserved_usd)}`;
  const trouble = out.trouble && [" · ", h("span.amiss", { title: out.trouble }, "held up")];
  return figure("At the vendor", count(out.calls), [
    `${batches}, since ${when(out.since)}`,
    cost,
    trouble,
  ]);
}

function answers(audit) {
  const usable = { done: sum(audit.models, (model) => model.usable), total: audit.calls.done };
  return figure(
    "Usable answers",
    count(usable.done),
    usable.total > 0 && `${percent(usable)} of those asked`,
  );
}

function timeTaken(audit) {
  const seconds = (new Date(audit.settled_at) - new Date(audit.submitted_at)) / 1000;
  const name = wasResumed(audit) ? "Last resume took" : "Took";
  return figure(name, duration(seconds), `ended ${when(audit.settled_at)}`);
}

function timeLeft(audit, pace, live) {
  if (!live) return ["–", "not known"];
  const calling = audit.models.some(callsAhead);
  if (audit.building_results) return ["–", "building results"];
  if (audit.state !== "running") {
    const calls = audit.awaited_calls && counted(audit.awaited_calls, "call");
    return ["–", calls ? `waiting for ${calls} in flight to end or time out` : "stopping"];
  }
  const then = audit.possible_calls ? "checking the precision" : "finishing the last calls";
  if (!calling && !sheetsLeft(audit)) return ["–", then];
  if (audit.at_vendor) return ["–", "a batch can take 24 hours"];
  const seconds = pace.secondsLeft(audit);
  const value = seconds === null ? "–" : duration(seconds);
  if (!calling) return [value, `${counted(sheetsLeft(audit), "sheet")} to score`];
  if (seconds !== null) return [value, audit.possible_calls ? "for this round of runs" : "at the present pace"];
  return [value, pace.calls === null ? "measuring" : "waiting for replies"];
}

function spend(audit, running) {
  const { spent_usd: spent, budget_usd: budget } = audit;
  const { cost, unknown } = costOfRest(audit.models, callsAhead);
  const limit = budget ? `of ${usd(budget)}` : "no budget";
  const need = `${audit.possible_calls ? "after this round" : "all calls"}: about ${usd(spent + cost)}`;
  const outlook = running &&
    cost > 0 &&
    !unknown && [" · ", h("span", { class: budget && spent + cost > budget && "amiss" }, need)];
  const bar = budget && meter({ done: spent, total: budget }, "Budget", `${usd(spent)} ${limit}`);
  const unpriced = audit.models.filter((model) => model.unpriced).length;
  const gap = unpriced > 0 && [
    " · ",
    h("span.amiss", `no price for ${counted(unpriced, "model")}`),
  ];
  const stated = unpriced && !spent ? "Unknown" : statedUsd(audit);
  return figure("Spent", stated, [limit, outlook, gap, estimate(audit, " for lost replies")], bar);
}

function refusals({ models }) {
  const failed = sum(models, (model) => model.failed);
  const note = h("span", { class: failed && "amiss" }, `${counted(failed, "call")} failed`);
  return figure("Refusals", count(sum(models, (model) => model.refused)), note);
}
