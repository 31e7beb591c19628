// Fills the form's fields from an audit file, where they can say all that the file does.

import { PRICE_PARTS } from "./draft.js";

const DEFAULT_ENDPOINT = "openrouter";

const hasOnly = (record, keys) => Object.keys(record).every((key) => keys.includes(key));
const endpointOf = (model) => model.endpoint ?? DEFAULT_ENDPOINT;

/** Returns the fields of a draft, or null if the form would lose or change anything. */
export function fieldsOf(file, { kinds, endpoints }) {
  const { name = "", models, judges = [], runs = "", budget_usd: budget = "", ...rest } = file;
  const [listed, tasks] = [modelFields(models, judges, endpoints), taskFields(rest, kinds)];
  if (!listed || !tasks) return null;
  const { max = "", precision = "" } = typeof runs === "object" ? runs : { max: runs };
  const numbers = { runs: `${max}`, precision: `${precision}`, budget: `${budget ?? ""}` };
  return { name, ...numbers, ...listed, ...tasks };
}

function modelFields(models, judges, endpoints) {
  const all = [...models, ...judges];
  const priceOf = (model) => JSON.stringify(model.price);
  const fits = (model, first, keys) =>
    hasOnly(model, ["id", "endpoint", "price", ...keys]) &&
    hasOnly(model.price ?? {}, PRICE_PARTS) &&
    !model.id.includes(",") &&
    endpoints.includes(endpointOf(model)) &&
    endpointOf(model) === endpointOf(first) &&
    model.system === first.system &&
    priceOf(model) === priceOf(all.find((other) => other.id === model.id));
  if (!models.every((model) => fits(model, models[0], ["system"]))) return null;
  if (!judges.every((judge) => fits(judge, judges[0], []))) return null;
  const prices = all.flatMap(({ id, price }) =>
    Object.entries(price ?? {}).map(([part, usd]) => [`${part} ${id}`, `${usd}`]),
  );
  return {
    models: models.map(({ id }) => id).join("\n"),
    judges: judges.map(({ id }) => id).join("\n"),
    endpoint: endpointOf(models[0]),
    judgeEndpoint: judges.length ? endpointOf(judges[0]) : "",
    system: models[0].system ?? "",
    prices: Object.fromEntries(prices),
  };
}

function taskFields(sections, kinds) {
  const [chosen, uploads] = [{}, []];
  for (const { key, names, options = {} } of kinds) {
    for (const option of Object.keys(options)) chosen[option] = sections[option] ?? [];
    chosen[key] = [];
    for (const entry of [sections[key] ?? []].flat()) {
      const [name, ...more] = Object.values(entry);
      if (more.some((value) => typeof value === "object")) return null;
      const isPlain = !more.length && names.includes(name);
      const id = isPlain ? name : `upload ${name}`;
      if (typeof name !== "string" || chosen[key].includes(id)) return null;
      if (!isPlain) uploads.push({ key, id, name, entry, summary: "As it was submitted." });
      chosen[key].push(id);
    }
  }
  return hasOnly(sections, Object.keys(chosen)) ? { chosen, uploads } : null;
}
