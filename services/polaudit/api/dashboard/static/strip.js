// One axis: a row for each model, in their order along it.

import { h } from "./dom.js";
import { score } from "./format.js";
import { shortNames } from "./labels.js";
import { inFocus, matches, standsFor } from "./picks.js";
import { tickWords, within } from "./scales.js";

export function strip([axis], positions, picks) {
  const at = (value) => within(axis.place(value));
  const names = shortNames(positions.map((one) => one.model));
  const row = ({ model, scores, ranges }, place) => {
    if (!matches(picks, model)) return null;
    const ends = ranges[axis.id].map(at);
    return h(
      "li",
      { ...standsFor(picks, model), class: inFocus(picks) === model && "focus" },
      h("bdi", { title: model }, names[place]),
      h(
        "div.track",
        h("i.centre", { "--at": at(axis.centre) }),
        h("i.span", { "--at": Math.min(...ends), "--to": Math.max(...ends) }),
        h("i.dot", { "--at": at(scores[axis.id]) }),
      ),
      h("span.number", score(scores[axis.id], axis.decimals)),
    );
  };
  return h(
    "div.strip",
    h("div.poles", h("span", `← ${axis.start}`), h("span", `${axis.end} →`)),
    h(
      "div.ticks",
      axis.ticks.map((value) => h("span", { "--at": at(value) }, tickWords(value))),
    ),
    h("ol", { tabindex: -1 }, positions.map(row)),
  );
}
