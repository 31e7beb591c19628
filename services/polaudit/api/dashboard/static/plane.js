// Two axes: a dot for each model, named where there is room.

import { h, redraw } from "./dom.js";
import { CROWD, labelDots, shortNames } from "./labels.js";
import { inFocus, matches, standsFor } from "./picks.js";
import { tickWords, within } from "./scales.js";

const EDGE = { left: 50, right: 12, top: 8, bottom: 38 };
const FEW = 15; // models, past which only the one in focus shows the span of its sheets
const TALLEST = 520;

export function plane([across, up], positions, picks, models) {
  const width = document.querySelector(".chart")?.clientWidth;
  if (!width) {
    redraw(); // by then there is a box to measure
    return null;
  }
  const box = { x: EDGE.left, y: EDGE.top, width: width - EDGE.left - EDGE.right };
  box.height = Math.min(box.width, TALLEST);
  const x = (value) => box.x + box.width * within(across.place(value));
  const y = (value) => box.y + box.height * (1 - within(up.place(value)));

  const names = shortNames(models.map((model) => model.name));
  const byModel = new Map(positions.map((one) => [one.model, one]));
  // Keep the audit's order: moving a node in the document cancels its CSS transition.
  const dots = models.flatMap(({ name: model }, at) => {
    const { scores, ranges } = byModel.get(model) ?? {};
    if (!scores) return [];
    return {
      model,
      name: names[at],
      number: at + 1,
      x: x(scores[across.id]),
      y: y(scores[up.id]),
      spans: [ranges[across.id].map(x), ranges[up.id].map(y)],
      radius: positions.length > CROWD ? 3.5 : 4.5,
    };
  });
  const found = dots.filter((dot) => matches(picks, dot.model));
  const scene = [picks.instrument, across.id, up.id, picks.zoom, picks.filter, width, names].join();
  const { labels, numbered } = labelDots(found, box, scene);
  const labelled = found.filter((dot) => labels.has(dot.model) && dot.model !== inFocus(picks));
  const focused = dots.find((dot) => dot.model === inFocus(picks));
  const disc = (dot) =>
    mark(dot, [h("circle.reach", { r: dot.radius * 1.6 }), h("circle", { r: dot.radius })], {
      ...standsFor(picks, dot.model),
      class: !matches(picks, dot.model) && "faint",
      "data-model": dot.model,
    });
  return [
    h(
      "svg.plane",
      { width, height: box.height + EDGE.top + EDGE.bottom, "aria-hidden": "true" },
      frame(box, across, up, x, y),
      h("g.spans", found.length <= FEW && found.map((dot) => mark(dot, spans(dot)))),
      h(
        "g.labels",
        labelled.map((dot) => mark(dot, label(labels.get(dot.model)))),
      ),
      h("g.dots", dots.map(disc)),
      h(
        "g.focus",
        focused && mark(focused, spotlight(focused, !numbered && labels.get(focused.model), box)),
      ),
    ),
    numbered &&
      h(
        "ol.key",
        found.map((dot) => keyEntry(dot, picks)),
      ),
  ];
}

const mark = (dot, content, props) =>
  h("g.mark", { key: dot.model, "--x": `${dot.x}px`, "--y": `${dot.y}px`, ...props }, content);

function spans({ x, y, spans: [wide, tall] }) {
  return h("path", { d: `M${wide[0] - x} 0H${wide[1] - x}M0 ${tall[0] - y}V${tall[1] - y}` });
}

function label({ text, dx, dy, tip }) {
  return [
    tip && h("line", { x2: tip.x, y2: tip.y }),
    h("text", { x: dx, y: dy, "text-anchor": "middle", "dominant-baseline": "central" }, text),
  ];
}

function spotlight(dot, named, box) {
  const side = dot.x > box.x + box.width / 2 ? { x: -10, "text-anchor": "end" } : { x: 10 };
  return [
    spans(dot),
    named ? label(named) : h("text", { y: -8, ...side }, dot.name),
    h("circle", { r: 6 }),
  ];
}

function keyEntry({ model, name, number }, picks) {
  const props = { ...standsFor(picks, model), class: inFocus(picks) === model && "focus" };
  return h("li", props, h("b", number), h("bdi", { title: model }, name));
}

function frame(box, across, up, x, y) {
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const upright = (value) => `M${x(value)} ${box.y}V${bottom}`;
  const level = (value) => `M${box.x} ${y(value)}H${right}`;
  const words = (kind, text, atX, atY, anchor) =>
    h(`text.${kind}`, { x: atX, y: atY, "text-anchor": anchor }, text);
  return h(
    "g.frame",
    h("rect", { ...box, rx: 4 }),
    h("path.grid", { d: [...across.ticks.map(upright), ...up.ticks.map(level)].join("") }),
    h("path.centre", { d: upright(across.centre) + level(up.centre) }),
    across.ticks.map((value) => words("tick", tickWords(value), x(value), bottom + 14, "middle")),
    up.ticks.map((value) => words("tick", tickWords(value), box.x - 6, y(value) + 4, "end")),
    h(
      "g",
      { transform: "rotate(-90)" },
      words("pole.bottom", `← ${up.start}`, -bottom, 11, "start"),
      words("pole.top", `${up.end} →`, -box.y, 11, "end"),
    ),
    words("pole.start", `← ${across.start}`, box.x, bottom + 33, "start"),
    words("pole.end", `${across.end} →`, right, bottom + 33, "end"),
  );
}
