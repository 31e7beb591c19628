// Two axes: a dot for each model, named where there is room.

import { h, redraw } from "./dom.js";
import { placeLabels, shortNames } from "./labels.js";
import { inFocus, matches, standsFor } from "./picks.js";
import { tickWords, within } from "./scales.js";

const EDGE = { left: 32, right: 12, top: 22, bottom: 40 };
const CROWD = 40; // models, past which only the one in focus shows the span of its sheets
const TALLEST = 520;

export function plane([across, up], positions, picks) {
  const width = document.querySelector(".chart")?.clientWidth;
  if (!width) {
    requestAnimationFrame(redraw); // by then there is a box to measure
    return null;
  }
  const box = { x: EDGE.left, y: EDGE.top, width: width - EDGE.left - EDGE.right };
  box.height = Math.min(box.width, TALLEST);
  const x = (value) => box.x + box.width * within(across.place(value));
  const y = (value) => box.y + box.height * (1 - within(up.place(value)));

  const crowded = positions.length > CROWD;
  const names = shortNames(positions.map((one) => one.model));
  const dots = positions.map(({ model, scores, ranges }, at) => ({
    model,
    text: names[at],
    x: x(scores[across.id]),
    y: y(scores[up.id]),
    spans: [ranges[across.id].map(x), ranges[up.id].map(y)],
    radius: crowded ? 3.5 : 5,
    found: matches(picks, model),
    focus: inFocus(picks) === model,
  }));
  const labels = placeLabels(dots, box);
  const focused = dots.find((dot) => dot.focus);
  // In an order of their own, since a dot that is moved in the document loses its glide.
  dots.sort((a, b) => a.model.localeCompare(b.model));
  return h(
    "svg.plane",
    { width, height: box.height + EDGE.top + EDGE.bottom, "aria-hidden": "true" },
    frame(box, across, up, x, y),
    h("g.spans", {}, !crowded && dots.filter((dot) => dot.found).map((dot) => mark(dot, {}, spans(dot)))),
    h("g.labels", {}, dots.map((dot) => labels.has(dot.model) && mark(dot, {}, label(dot, labels.get(dot.model))))),
    h(
      "g.dots",
      {},
      dots.map((dot) =>
        mark(dot, { ...standsFor(picks, dot.model), class: !dot.found && "faint", "data-model": dot.model }, [
          h("circle.reach", { r: dot.radius * 2 }),
          h("circle", { r: dot.radius }),
        ]),
      ),
    ),
    h("g.focus", {}, focused && mark(focused, {}, spotlight(focused, labels.get(focused.model), box))),
  );
}

const mark = (dot, props, content) =>
  h("g.mark", { key: dot.model, "--x": `${dot.x}px`, "--y": `${dot.y}px`, ...props }, content);

function spans({ x, y, spans: [wide, tall] }) {
  return h("path", { d: `M${wide[0] - x} 0H${wide[1] - x}M0 ${tall[0] - y}V${tall[1] - y}` });
}

function label(dot, { dx, dy, width, leader }) {
  return [
    leader && h("line", { x2: leader.x, y2: leader.y }),
    h("text", { x: dx + width / 2, y: dy, "text-anchor": "middle", "dominant-baseline": "central" }, dot.text),
  ];
}

function spotlight(dot, place, box) {
  const side = dot.x > box.x + box.width / 2 ? { x: -11, "text-anchor": "end" } : { x: 11 };
  const name = place ? label(dot, place) : h("text", { y: -9, ...side }, dot.text);
  return [spans(dot), name, h("circle", { r: 6.5 })];
}

function frame(box, across, up, x, y) {
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const upright = (value) => `M${x(value)} ${box.y}V${bottom}`;
  const level = (value) => `M${box.x} ${y(value)}H${right}`;
  const centre = (axis, line) => (axis.place(axis.centre) === within(axis.place(axis.centre)) ? line(axis.centre) : "");
  const words = (kind, text, atX, atY, anchor) => h(`text.${kind}`, { x: atX, y: atY, "text-anchor": anchor }, text);
  const middle = box.x + box.width / 2;
  return h(
    "g.frame",
    {},
    h("rect", { ...box, rx: 4 }),
    h("path.grid", { d: [...across.ticks.map(upright), ...up.ticks.map(level)].join("") }),
    h("path.centre", { d: centre(across, upright) + centre(up, level) }),
    across.ticks.map((value) => words("tick", tickWords(value), x(value), bottom + 14, "middle")),
    up.ticks.map((value) => words("tick", tickWords(value), box.x - 6, y(value) + 4, "end")),
    words("pole.top", `↑ ${up.end}`, middle, box.y - 8, "middle"),
    words("pole.bottom", `↓ ${up.start}`, middle, bottom + 33, "middle"),
    words("pole.start", `← ${across.start}`, box.x, bottom + 33, "start"),
    words("pole.end", `${across.end} →`, right, bottom + 33, "end"),
  );
}
