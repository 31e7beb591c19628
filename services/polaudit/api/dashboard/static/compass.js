// Where the models stand on one or two axes of an instrument, over the sheets scored so far.

import { change, h } from "./dom.js";
import { count, counted, range, score } from "./format.js";
import { CROWD } from "./labels.js";
import { isJudge } from "./models.js";
import { select } from "./parts.js";
import { inFocus, matches } from "./picks.js";
import { plane } from "./plane.js";
import { scales } from "./scales.js";
import { strip } from "./strip.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export function compass(instruments, audit, picks) {
  const instrument = instruments.find((one) => one.id === picks.instrument) ?? instruments[0];
  const ids = picks.axes.get(instrument.id) ?? instrument.plane;
  const placed = instrument.positions.filter((one) =>
    ids.every((id) => Object.hasOwn(one.scores, id)),
  );
  const axes = scales(instrument, ids, picks.zoom ? placed : []);
  const across = (one) => axes[0].place(one.scores[ids[0]]);
  placed.sort((a, b) => across(a) - across(b) || a.model.localeCompare(b.model));
  const waiting = audit.settled
    ? "No sheet could be scored."
    : "Models appear as their sheets are scored.";
  return h(
    "section.card.compass",
    h(
      "header",
      h("h2", "Compass"),
      instruments.length > 1
        ? select(
            instruments.map((one) => [one.id, one.title]),
            instrument.id,
            (id) => change(picks, { instrument: id }),
            "Instrument",
          )
        : h("bdi.muted", instrument.title),
    ),
    tools(instrument, ids, picks),
    h(
      "div.chart",
      {
        tabindex: 0,
        role: "group",
        "aria-label": "Compass. The arrow keys go from model to model.",
        onkeydown: (event) => step(event, placed, picks),
      },
      (axes.length === 2 ? plane : strip)(axes, placed, picks, audit.models),
      !placed.length && h("p.waiting", waiting),
    ),
    h(
      "p.readout",
      { "aria-live": inFocus(picks) ? "polite" : "off" },
      readout(axes, placed, audit, picks),
    ),
  );
}

function tools(instrument, ids, picks) {
  const options = instrument.axes.map((axis) => [axis.id, axis.id]);
  const [across, up = ""] = ids;
  const choose = (...pair) =>
    change(picks, { axes: picks.axes.set(instrument.id, pair.filter(Boolean)) });
  // Choosing the axis that is already on the other side swaps the two.
  const onAcross = (id) => choose(id, id === up ? across : up);
  const onUp = (id) => choose(id === across ? up : across, id);
  const ups = [...options.filter(([id]) => up || id !== across), ["", "none"]];
  const zoom = {
    type: "checkbox",
    checked: picks.zoom,
    onchange: () => change(picks, { zoom: !picks.zoom }),
  };
  return h(
    "div.tools",
    options.length > 1 && [
      h("label", "Across", select(options, across, onAcross, "Across")),
      h("label", "Up", select(ups, up, onUp, "Up")),
    ],
    h("label", h("input", zoom), "Zoom"),
  );
}

function step(event, placed, picks) {
  const names = placed.map((one) => one.model).filter((name) => matches(picks, name));
  if (event.key === "Escape") change(picks, { pinned: null, pointed: null });
  if (!STEPS[event.key] || !names.length) return;
  event.preventDefault();
  const at = names.indexOf(picks.pinned);
  const next = at < 0 ? Math.min(STEPS[event.key], 0) : (at + STEPS[event.key]) % names.length;
  change(picks, { pinned: names.at(next), pointed: null });
  event.currentTarget.querySelector("li.focus")?.scrollIntoView({ block: "nearest" });
}

function readout(axes, placed, audit, picks) {
  const name = inFocus(picks);
  if (!name) {
    const total = counted(audit.models.filter((model) => !isJudge(model)).length, "model");
    return [
      `${count(placed.length)} of ${total} placed, each at its mean. `,
      placed.length > CROWD && "Search to name some. ",
      placed.length > 0 && "Point at one for its scores. The report says how far to trust them.",
    ];
  }
  const position = placed.find((one) => one.model === name);
  const lead = h("b", h("bdi", name));
  if (!position) return [lead, " has no score on these axes."];
  const part = ({ id, decimals }) => {
    const words = (value) => score(value, decimals);
    const ends = position.sheets > 1 ? ` (${range(position.ranges[id], words)})` : "";
    return `${id} ${words(position.scores[id])}${ends}`;
  };
  return [lead, `, ${counted(position.sheets, "sheet")}`, h("br"), axes.map(part).join(" · ")];
}
