// The audit that is being written. It lasts as long as the tab, over reloads and sign-ins.

const STORED = "polaudit-draft";

/**
 * Loads the draft. `written` is the edited or loaded file, or null while the form makes it. A draft
 * with an `origin` starts from that audit's `fields` or file, and is kept apart from a new one's.
 */
export function loadDraft(setup, origin) {
  const fresh = {
    name: "my-audit",
    endpoint: setup.endpoints[0] ?? "",
    models: "",
    judges: "",
    judgeEndpoint: "", // the models' own, if empty
    system: "",
    prices: {}, // by `${part} ${id}`
    uploads: [], // each with its kind's `key`, its `id` under `chosen`, and its `entry`
    pilot: false,
    chosen: Object.fromEntries(setup.kinds.map((kind) => [kind.key, kind.default])),
    runs: "10",
    precision: "", // if given, `runs` is the most
    budget: "5",
    written: origin?.file ?? null,
    storedAs: origin ? `${STORED}-${origin.key}` : STORED,
    offer: null,
    ...(origin?.fields && { ...origin.fields, written: null }),
  };
  const draft = { ...fresh, ...JSON.parse(sessionStorage.getItem(fresh.storedAs)) };
  return setup.endpoints.includes(draft.endpoint) ? draft : { ...draft, endpoint: fresh.endpoint };
}

export function saveDraft(draft) {
  try {
    sessionStorage.setItem(draft.storedAs, JSON.stringify(draft));
  } catch {
    sessionStorage.removeItem(draft.storedAs); // too large to keep, and an older draft would mislead
  }
}

/** Returns the audit id for a file. It is reused until the start succeeds, so retries are safe. */
export function idFor(draft, file) {
  if (draft.offer?.file !== file) {
    const bytes = [...crypto.getRandomValues(new Uint8Array(6))];
    draft.offer = { file, id: bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("") };
    saveDraft(draft);
  }
  return draft.offer.id;
}

/** Writes JSON that YAML reads alike. YAML takes some characters only as escapes. */
const json = (value) =>
  JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Writes text, a number or a record on one line, quoting what YAML might read as another thing. */
export function inline(value) {
  if (typeof value === "object") {
    const fields = Object.entries(value).filter(([, one]) => one !== undefined);
    return `{${fields.map(([key, one]) => `${key}: ${inline(one)}`).join(", ")}}`;
  }
  const plain =
    /^[a-z][\w./-]*$/i.test(value) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(value);
  return plain ? value : json(value);
}

const ids = (text) =>
  text
    .split(/[\n,]/)
    .map((id) => id.trim())
    .filter(Boolean);

export const modelIds = (draft) => ids(draft.models);
export const judgeIds = (draft, kinds) => (isJudged(draft, kinds) ? ids(draft.judges) : []);

/** Whether anything that is chosen can be graded by judges. */
export const isJudged = (draft, kinds) =>
  kinds.some((kind) => kind.judged && draft.chosen[kind.key]?.length);

export const PRICE_PARTS = ["input", "output"];
/** Those of the ids that have a whole price. */
export const pricedIds = (draft, list) =>
  list.filter((id) => PRICE_PARTS.every((part) => draft.prices[`${part} ${id}`]));

/** What is chosen of a kind, or what `list` names: each with its `id`, `name` and `entry`. */
export function entriesOf(draft, { key }, list = draft.chosen[key] ?? []) {
  const upload = (id) => draft.uploads.find((one) => one.key === key && one.id === id);
  return list.map((id) => upload(id) ?? { id, name: id, entry: id });
}

/** A kind's key in the audit file, with these entries. */
export function kindLine({ key, multiple }, entries) {
  const values = entries.map(({ entry }) => inline(entry));
  if (!multiple) return `${key}: ${values[0]}`;
  const hasRecords = entries.some(({ entry }) => typeof entry === "object");
  return hasRecords ? [`${key}:`, ...values].join("\n  - ") : `${key}: [${values.join(", ")}]`;
}

function kindLines(draft, kind) {
  const entries = entriesOf(draft, kind);
  const keys = Object.keys(kind.options ?? {}).filter((key) => draft.chosen[key]?.length);
  const option = (key) => `${key}: [${draft.chosen[key].map(inline).join(", ")}]`;
  return entries.length ? [kindLine(kind, entries), ...keys.map(option)] : [];
}

/** The file that the form's fields make, whether or not another has been written. */
export function formFile(draft, kinds) {
  function entry(id, endpoint, system) {
    const parts = PRICE_PARTS.map((part) => [part, Number(draft.prices[`${part} ${id}`])]);
    const price = pricedIds(draft, [id]).length ? Object.fromEntries(parts) : undefined;
    return `  - ${inline({ id, endpoint, price, system })}`;
  }
  const judges = judgeIds(draft, kinds);
  const system = draft.system.trim() ? draft.system : undefined;
  const max = draft.runs ? Number(draft.runs) : undefined;
  const runs = draft.precision ? inline({ precision: Number(draft.precision), max }) : max?.toString();
  const lines = [
    draft.name.trim() && `name: ${inline(draft.name.trim())}`,
    "models:",
    ...modelIds(draft).map((id) => entry(id, draft.endpoint, system)),
    judges.length && "judges:",
    ...judges.map((id) => entry(id, draft.judgeEndpoint || draft.endpoint)),
    ...kinds.flatMap((kind) => kindLines(draft, kind)),
    runs && `runs: ${runs}`,
    draft.budget && `budget_usd: ${Number(draft.budget)}`,
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}

export const fileOf = (draft, kinds) => draft.written ?? formFile(draft, kinds);
