// What is wrong with the form, in the form's own words.

import { entriesOf, judgeIds, modelIds, PRICE_PARTS, pricedIds } from "./draft.js";
import { label } from "./format.js";

const FIELDS = {
  budget_usd: "Budget in USD",
  precision: "Precision in %",
  price: "Prices",
  system: "System prompt",
};
// Remedies that name a key of the audit file, and what to do in the form instead.
const REMEDIES = [
  [/Give the file that holds the prompt as `system_file`/, "Paste the prompt's text"],
  [/use another `name`/, "use another model"],
  [/Split it, and pool the folders with `analyze`/, "Use fewer models or runs"],
  [/\w+: stored-\w+ is no longer/, "An upload is no longer"],
];

const repeated = (list) => list.find((one, at) => list.indexOf(one) < at);

/** Returns what can be told to be wrong without asking the server, if anything. */
export function formProblem(draft, kinds) {
  const [models, judges] = [modelIds(draft), judgeIds(draft, kinds)];
  if (!models.length) return "Name at least one model.";
  if (repeated(models)) return `Models: ${repeated(models)} is listed twice. Keep one.`;
  if (repeated(judges)) return `Judges: ${repeated(judges)} is listed twice. Keep one.`;
  if (!kinds.some((kind) => entriesOf(draft, kind).length)) {
    const titles = new Intl.ListFormat("en", { type: "disjunction" });
    return `Choose what to ask, under ${titles.format(kinds.map((kind) => label(kind.key)))}.`;
  }
  const ids = [...models, ...judges];
  const begun = (id) => PRICE_PARTS.some((part) => draft.prices[`${part} ${id}`]);
  const half = ids.find((id) => begun(id) && !pricedIds(draft, [id]).length);
  return half && `Prices: give ${half} both an input and an output price, or neither.`;
}

/** Rewords the server's refusal of the file that the form wrote. Each line is one problem. */
export function inFormWords(message, draft, kinds) {
  const listed = { models: modelIds(draft), judges: judgeIds(draft, kinds) };
  for (const kind of kinds) listed[kind.key] = entriesOf(draft, kind).map((one) => one.name);

  function place(_, key, number, inner) {
    const title = FIELDS[inner] ?? FIELDS[key] ?? label(key);
    const entry = inner !== "system" && listed[key]?.[number - 1];
    return entry && inner !== "id" ? `${title}, ${entry}: ` : `${title}: `;
  }
  function reword(line) {
    const bare = line.replace(/^the audit(, line \d+)?: /, "");
    const plain = REMEDIES.reduce((text, [old, words]) => text.replace(old, words), bare);
    const placed = plain.replace(/^([a-z_]+)(?:\[(\d+)\])?(?:\.(\w+)[\w.]*)?: /, place);
    return placed[0].toUpperCase() + placed.slice(1);
  }
  return [...new Set(message.split("\n").filter(Boolean).map(reword))].join("\n");
}
