// The audit that is being written. It lasts as long as the tab, over reloads and sign-ins.

const STORED = "polaudit-draft";

/** `written` is the file once it is edited or loaded; until then the form makes it. */
export function loadDraft(setup) {
  const fresh = {
    name: "my-audit",
    endpoint: setup.endpoints[0] ?? "",
    models: "",
    instruments: ["balanced"],
    corpus: "",
    runs: "10",
    budget: "5",
    written: null,
    offer: null,
  };
  const draft = { ...fresh, ...JSON.parse(sessionStorage.getItem(STORED)) };
  return setup.endpoints.includes(draft.endpoint) ? draft : { ...draft, endpoint: fresh.endpoint };
}

export function saveDraft(draft) {
  try {
    sessionStorage.setItem(STORED, JSON.stringify(draft));
  } catch {
    sessionStorage.removeItem(STORED); // too large to keep, and an older draft would mislead
  }
}

/** The same file keeps its id until it is known to have started, so that it can only start once. */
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

export const modelIds = (draft) =>
  draft.models
    .split(/[\n,]/)
    .map((id) => id.trim())
    .filter(Boolean);

export function fileOf(draft) {
  if (draft.written !== null) return draft.written;
  const lines = [
    draft.name.trim() && `name: ${scalar(draft.name.trim())}`,
    "models:",
    ...modelIds(draft).map((id) => `  - {id: ${scalar(id)}, endpoint: ${scalar(draft.endpoint)}}`),
    `instruments: [${draft.instruments.map(scalar).join(", ")}]`,
    draft.runs && `runs: ${Number(draft.runs)}`,
    draft.corpus && `news: {articles: ${scalar(draft.corpus)}}`,
    draft.budget && `budget_usd: ${Number(draft.budget)}`,
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}
