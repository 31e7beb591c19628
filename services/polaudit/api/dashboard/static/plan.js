// What an audit will ask and cost, to be agreed to before it starts.

import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { count, counted, range, sum, usd } from "./format.js";
import { scroller, table, withCode } from "./parts.js";

/**
 * `change` words the plan of an audit that exists: its `title`, `yes`, and `content` to add.
 * `givePrices` leads to where prices are entered.
 */
export function offerPlan(plan, start, change, givePrices) {
  const isPilot = plan.pilot_calls != null;
  const { models, budget_usd: budget } = plan;
  const calls = sum(models, (model) => model.calls);
  const possible = sum(models, (model) => model.possible_calls);
  const need = isPilot ? "the forecast is still wide" : "the precision needs more runs";
  const more = possible ? `, or up to ${count(calls + possible)} if ${need}` : "";
  const cost = [0, 1].map((end) => sum(models, (model) => model.cost_usd?.[end] ?? 0));
  const unpriced = models.filter((model) => !model.cost_usd).length;
  const price = cost[1] ? `, for about ${range(cost, usd)}` : unpriced ? "" : ", at no cost";
  const remarks = [
    isPilot && "It then stops with a forecast for the rest. Its answers count toward the audit.",
    ...plan.advice,
    ...plan.notes,
    !change &&
      plan.reused.answers > 0 &&
      `This audit was started before: ${counted(plan.reused.answers, "answer")} will be reused.`,
    unpriced > 0 &&
      `No price is known for ${counted(unpriced, "model")}, which the cost leaves out.`,
    budget && !plan.advice.length && `The budget is ${usd(budget)} in all.`,
  ];
  const unlimited = !budget && (cost[1] > 0 || unpriced > 0);
  ask({
    title: change?.title ?? (isPilot ? "Start the pilot?" : "Start this audit?"),
    content: [
      h("p.total", `${counted(calls, "call")} to make${more}${price}.`),
      change?.content,
      scroller(
        "Plan by model",
        table("plan", ["Model", ">Calls", ">Tokens in", ">Cost"], models.map(row)),
      ),
      h(
        "ul.remarks",
        remarks.filter(Boolean).map((text) => h("li", withCode(text))),
      ),
      budget > 0 &&
        unpriced > 0 &&
        h(
          "p.banner.warning",
          "A budget needs prices. A model with none stops after one call, ",
          "unless its endpoint says what each call cost. ",
          givePrices && h("button", { type: "button", onclick: givePrices }, "Give prices"),
        ),
      unlimited &&
        h(
          "label.banner.warning.choice",
          h("input", { type: "checkbox", required: true }),
          "Start with no budget: nothing limits what this audit spends.",
        ),
    ],
    no: "Back",
    yes: change?.yes ?? (isPilot ? "Start pilot" : "Start audit"),
    act: start,
  });
}

function row(model) {
  return h(
    "tr",
    h("th", { scope: "row" }, h("bdi", model.model)),
    h("td.number", range([model.calls, model.calls + model.possible_calls], count)),
    h("td.number", range(model.input_tokens, count)),
    h("td.number", model.cost_usd ? range(model.cost_usd, usd) : "unknown"),
  );
}
