// One axis: a row for each model, in their order along it.

import { h } from "./dom.js";
import { score } from "./format.js";
import { inFocus, matches, standsFor } from "./picks.js";
import { within } from "./scales.js";

export function strip([axis], positions, picks) {
  const at = (value) => within(axis.place(value));
  const hasCentre = at(axis.centre) === axis.place(axis.centre);
  const row = ({ model, scores, ranges }) => {
    const ends = ranges[axis.id].map(at);
    return h(
      "li",
      { ...standsFor(picks, model), class: inFocus(picks) === model && "focus" },
      h("bdi", { title: model }, model),
      h(
        "div.track",
        {},
        hasCentre && h("i.centre", { "--at": at(axis.centre) }),
        h("i.span", { "--at": Math.min(...ends), "--to": Math.max(...ends) }),
        h("i.dot", { "--at": at(scores[axis.id]) }),
      ),
      h("span.number", {}, score(scores[axis.id], axis.decimals)),
    );
  };
  return h(
    "div.strip",
    {},
    h("div.poles", {}, h("span", {}, `← ${axis.start}`), h("span", {}, `${axis.end} →`)),
    h("ol", { tabindex: -1 }, positions.filter((one) => matches(picks, one.model)).map(row)),
  );
}
