// Finds room for the models' labels on the compass.

const FONT = '11px system-ui, "Liberation Sans", Arial, sans-serif'; // as in audit.css
const HEIGHT = 12;
const NEIGHBOURHOOD = 40;
// Distances from a dot, in pixels. Past the first, a line joins the label to it.
const NEAR = [7, 16, 26, 38];
const FAR = [...NEAR, 52, 68, 86, 106, 128];
const TURNS = [0, 8, 1, 7, 15, 9, 2, 6, 14, 10, 4, 12, 3, 5, 13, 11].map(
  (part) => (part * Math.PI) / 8,
);

export const CROWD = 40; // models, past which no key could be read

const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: FONT });
let earlier = { scene: null, numbered: false, labels: new Map() };

/** Drops the maker's prefix, if the names stay distinct without it. */
export function shortNames(names) {
  const tails = names.map((name) => name.replace(/^.*\/(?=.)/, ""));
  return new Set(tails).size === names.length ? tails : names;
}

/**
 * Labels dots by name if all fit, and otherwise by number. Past CROWD dots, labels none.
 * While `scene` is the same, numbers stay numbers, so that a live chart does not flicker.
 */
export function labelDots(dots, box, scene) {
  if (dots.length > CROWD) return { numbered: false, labels: new Map() };
  const wereNumbered = earlier.scene === scene && earlier.numbered;
  const names = wereNumbered ? new Map() : place(dots, box, (dot) => dot.name, NEAR);
  const numbered = names.size < dots.length;
  const labels = numbered ? place(dots, box, (dot) => String(dot.number), FAR, true) : names;
  earlier = { scene, numbered, labels };
  return earlier;
}

/**
 * Places labels. Returns, by model, the text, its offset from the dot and its leader line's end.
 * With `insist`, a leader line may cross other labels where nothing else fits.
 */
function place(dots, box, textOf, reaches, insist) {
  const disc = ({ x, y, radius }) => ({
    x: x - radius,
    y: y - radius,
    width: 2 * radius,
    height: 2 * radius,
  });
  const taken = dots.map(disc); // by dots and lines
  const written = [];
  const labels = new Map();

  function tryAt(dot, width, reach, turn, mayCross) {
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const tip = { x: reach * cos, y: reach * sin };
    const dx = tip.x + (Math.abs(cos) < 0.1 ? 0 : (Math.sign(cos) * width) / 2);
    const dy = tip.y + (sin * HEIGHT) / 2;
    const area = { x: dot.x + dx - width / 2, y: dot.y + dy - HEIGHT / 2, width, height: HEIGHT };
    const covers = (other) => overlap(area, other);
    if (!inside(area, box) || taken.some(covers) || written.some(covers)) return false;
    const line = reach > reaches[0] ? along(dot, tip, reach) : [];
    // A line that seemed to start at another dot would give that dot the label.
    const last = line.slice(-3);
    if (dots.some((other) => other !== dot && last.some((point) => overlap(disc(other), point))))
      return false;
    if (!mayCross && written.some((other) => line.some((point) => overlap(other, point))))
      return false;
    written.push(area);
    taken.push(...line);
    labels.set(dot.model, { text: textOf(dot), dx, dy, turn, tip: line.length > 0 && tip });
    return true;
  }

  // Place the most crowded dots first, and keep each label on its earlier side if possible.
  const near = (dot) =>
    dots.filter((other) => Math.hypot(other.x - dot.x, other.y - dot.y) < NEIGHBOURHOOD);
  const queue = dots.map((dot) => [near(dot).length, dot]).sort(([a], [b]) => b - a);
  for (const [, dot] of queue) {
    const width = ruler.measureText(textOf(dot)).width + 3;
    const before = earlier.labels.get(dot.model);
    const turns = before ? [before.turn, ...TURNS] : TURNS;
    const fits = (mayCross) =>
      reaches.some((reach) => turns.some((turn) => tryAt(dot, width, reach, turn, mayCross)));
    if (!fits(false) && insist) fits(true);
  }
  return labels;
}

function along(dot, tip, reach) {
  const length = Math.ceil(reach / 4);
  const point = (_, at) => ({
    x: dot.x + (tip.x * at) / length,
    y: dot.y + (tip.y * at) / length,
    width: 0,
    height: 0,
  });
  return Array.from({ length }, point);
}

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const inside = (a, b) =>
  a.x >= b.x && a.y >= b.y && a.x + a.width <= b.x + b.width && a.y + a.height <= b.y + b.height;
