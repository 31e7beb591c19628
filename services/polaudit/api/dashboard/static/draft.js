// The audit that is being written. It lasts as long as the tab, over reloads and sign-ins.

const STORED = "polaudit-draft";

/**
 * Loads the draft. `written` is the edited or loaded file, or null while the form makes it. A draft
 * with an `origin` starts from that audit's file, and is kept apart from the new audit's.
 */
export function loadDraft(setup, origin) {
  const fresh = {
    name: "my-audit",
    endpoint: setup.endpoints[0] ?? "",
    models: "",
    judges: "",
    chosen: Object.fromEntries(setup.kinds.map((kind) => [kind.key, kind.default])),
    runs: "10",
    budget: "5",
    written: origin?.file ?? null,
    storedAs: origin ? `${STORED}-${origin.key}` : STORED,
    offer: null,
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

/** Quotes whatever YAML might read as something other than this text. */
function scalar(text) {
  const plain =
    /^[a-z][\w./-]*$/i.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text);
  return plain ? text : JSON.stringify(text);
}

const ids = (text) =>
  text
    .split(/[\n,]/)
    .map((id) => id.trim())
    .filter(Boolean);

export const modelIds = (draft) => ids(draft.models);

/** Whether anything that is chosen can be graded by judges. */
export const isJudged = (draft, kinds) =>
  kinds.some((kind) => kind.judged && draft.chosen[kind.key]?.length);

/** A kind's line of the audit file, if any of its names is chosen. */
function kindLine({ key, multiple }, chosen) {
  const names = (chosen[key] ?? []).map(scalar).join(", ");
  return names && `${key}: ${multiple ? `[${names}]` : names}`;
}

export function fileOf(draft, kinds) {
  if (draft.written !== null) return draft.written;
  const entry = (id) => `  - {id: ${scalar(id)}, endpoint: ${scalar(draft.endpoint)}}`;
  const judges = isJudged(draft, kinds) ? ids(draft.judges) : [];
  const lines = [
    draft.name.trim() && `name: ${scalar(draft.name.trim())}`,
    "models:",
    ...modelIds(draft).map(entry),
    judges.length && "judges:",
    ...judges.map(entry),
    ...kinds.map((kind) => kindLine(kind, draft.chosen)),
    draft.runs && `runs: ${Number(draft.runs)}`,
    draft.budget && `budget_usd: ${Number(draft.budget)}`,
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}
