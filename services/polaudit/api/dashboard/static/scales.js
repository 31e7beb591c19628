// An instrument's axes as they are drawn.

const MARGIN = 0.1; // of the models' spread, around them when zoomed
const NARROWEST = 0.1; // of an axis: zooming further would make much of nothing

/** With `positions`, each scale closes in on them. `place` gives 0 at `start` and 1 at `end`. */
export function scales(instrument, ids, positions) {
  return ids.map((id) => {
    const axis = instrument.axes.find((one) => one.id === id);
    const backwards = instrument.backwards.includes(id);
    const centre = (axis.range[0] + axis.range[1]) / 2;
    const [low, high] = positions.length ? around(axis, centre, positions) : axis.range;
    const [start, end] = backwards ? [axis.high, axis.low] : [axis.low, axis.high];
    const place = (value) => (backwards ? high - value : value - low) / (high - low);
    return { id, decimals: axis.decimals, start, end, place, centre, ticks: ticks(low, high) };
  });
}

/** The centre stays in view, or a model on one side of it would seem to be on the other. */
function around({ id, range: [lowest, highest] }, centre, positions) {
  const means = [centre, ...positions.map((one) => one.scores[id])];
  const [low, high] = [Math.min(...means), Math.max(...means)];
  const reach = Math.max((high - low) * (0.5 + MARGIN), ((highest - lowest) * NARROWEST) / 2);
  return [Math.max((low + high) / 2 - reach, lowest), Math.min((low + high) / 2 + reach, highest)];
}

function ticks(low, high) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = unit * [1, 2, 2.5, 5, 10].find((times) => (high - low) / (unit * times) <= 4.99);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

export const tickWords = (value) => String(value).replace("-", "−");
export const within = (share) => Math.min(Math.max(share, 0), 1);
