// Finds room for the models' names on the compass. A name that finds none is left out.

const FONT = '11px system-ui, "Liberation Sans", Arial, sans-serif'; // as in audit.css
const HEIGHT = 13;
const LONGEST = 22; // characters
const MOST = 40; // names, past which only those with room right beside their dot are shown
const REACHES = [8, 18, 30, 44, 60, 80, 104, 132];
const TURNS = [0, 8, 1, 7, 15, 9, 2, 6, 14, 10, 4, 12, 3, 5, 13, 11].map((part) => (part * Math.PI) / 8);

const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: FONT });
let earlier = new Map();

/** Drops the maker's prefix where names stay distinct without it, and the middle of a long name. */
export function shortNames(names) {
  const tails = names.map((name) => name.replace(/^.*\/(?=.)/, ""));
  return (new Set(tails).size === names.length ? tails : names).map((name) => {
    const letters = [...name];
    if (letters.length <= LONGEST) return name;
    return [...letters.slice(0, LONGEST / 2), "…", ...letters.slice(1 - LONGEST / 2)].join("");
  });
}

/** By model: the name's left edge and middle from its dot, and the end of a line to it if it is far. */
export function placeLabels(dots, box) {
  const wanted = dots.filter((dot) => dot.found);
  const reaches = wanted.length > MOST ? REACHES.slice(0, 1) : REACHES;
  const taken = wanted.map(({ x, y, radius }) => ({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }));
  const lines = [];
  const placed = new Map();

  function tryAt(dot, reach, turn) {
    const width = ruler.measureText(dot.text).width + 4;
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const tip = { x: reach * cos, y: reach * sin };
    const dx = tip.x - (Math.abs(cos) < 0.1 ? width / 2 : cos < 0 ? width : 0);
    const dy = tip.y + (sin * HEIGHT) / 2;
    const area = { x: dot.x + dx, y: dot.y + dy - HEIGHT / 2, width, height: HEIGHT };
    if (!inside(area, box) || taken.some((other) => overlap(area, other))) return false;
    const line = reach > REACHES[0] ? along(dot, tip, reach) : [];
    const names = [...placed.values()];
    if (lines.some((point) => overlap(area, point))) return false;
    if (line.some((point) => names.some((name) => overlap(name.area, point)))) return false;
    taken.push(area);
    lines.push(...line);
    placed.set(dot.model, { dx, dy, width, area, reach, turn, leader: line.length > 0 && tip });
    return true;
  }

  // The most hemmed in choose first. A name keeps its side if it can, so that it does not jump about.
  const crowding = (dot) => wanted.filter((other) => Math.hypot(other.x - dot.x, other.y - dot.y) < 45).length;
  const queue = wanted.map((dot) => [crowding(dot), dot]).sort(([a], [b]) => b - a);
  for (const [, dot] of queue) {
    const before = earlier.get(dot.model);
    const turns = before ? [before.turn, ...TURNS] : TURNS;
    reaches.some((reach) => turns.some((turn) => tryAt(dot, reach, turn)));
  }
  earlier = placed;
  return placed;
}

function along(dot, tip, reach) {
  const length = Math.ceil(reach / 4);
  const point = (_, at) => ({ x: dot.x + (tip.x * at) / length, y: dot.y + (tip.y * at) / length, width: 0, height: 0 });
  return Array.from({ length }, point);
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const inside = (a, b) => a.x >= b.x && a.y >= b.y && a.x + a.width <= b.x + b.width && a.y + a.height <= b.y + b.height;
