// The fields from which the audit file is written.

import { h } from "./dom.js";
import { entriesOf, isJudged, judgeIds, modelIds, PRICE_PARTS, pricedIds } from "./draft.js";
import { label } from "./format.js";
import { field, select } from "./parts.js";
import { filePicker, offerUpload } from "./upload.js";

const pairs = (list) => list.map((name) => [name, name]);
const toggled = (list, one) =>
  list.includes(one) ? list.filter((other) => other !== one) : [...list, one];
const checkbox = (words, checked, onchange) =>
  h("label.choice", h("input", { type: "checkbox", checked, onchange }), words);

/** `edit(changes)` changes the draft. */
export function formFields(draft, setup, edit) {
  const bound = (name, props) => ({
    ...props,
    value: draft[name],
    oninput: (event) => edit({ [name]: event.target.value }),
  });
  const ids = (name, rows) =>
    h("textarea", bound(name, { rows, spellcheck: "false", autocapitalize: "off" }));
  const optionalNumber = (name) =>
    h("input", bound(name, { type: "number", min: 0, step: "any", placeholder: "none" }));
  function endpoint(name, words) {
    const choose = (one) => edit({ [name]: one });
    return field(words, select(pairs(setup.endpoints), draft[name] || draft.endpoint, choose, words));
  }
  return h(
    "section.card.choices",
    { key: "form" },
    field("Name", h("input", bound("name"))),
    endpoint("endpoint", "Endpoint"),
    field("Models", ids("models", 4), "One id a line, as the endpoint spells it."),
    setup.kinds.map((kind) => [
      kindField(kind, draft, edit),
      uploadButtons(kind, setup, {
        bases: entriesOf(draft, kind),
        use: (stored, base) => edit(withUpload(draft, kind, stored, base)),
      }),
      entriesOf(draft, kind).length > 0 && options(kind, draft, edit),
    ]),
    isJudged(draft, setup.kinds) && [
      field("Judges", ids("judges", 2), "They grade the replies. Best from another provider."),
      setup.endpoints.length > 1 && endpoint("judgeEndpoint", "Endpoint for judging"),
    ],
    fold(
      "System prompt",
      draft.system.trim() && "given",
      h("textarea", bound("system", { rows: 5, "aria-label": "System prompt" })),
      h("p.hint", "To audit a product: every model is asked under this prompt. Judges are not."),
    ),
    prices(draft, setup.kinds, edit),
    h(
      "div.pair",
      field("Runs", h("input", bound("runs", { type: "number", min: 1, max: 1000 }))),
      field("Budget in USD", optionalNumber("budget")),
    ),
    field(
      "Precision in %",
      optionalNumber("precision"),
      "To pay less: a model gets no more runs once its scores are known this closely. Try 4.",
    ),
  );
}

/** A section that starts closed. `state` says what it holds, so that nothing in it is overlooked. */
const fold = (title, state, ...content) =>
  h(
    "details.fold",
    { id: title.toLowerCase().replace(" ", "-") },
    h("summary", title, state && h("span.muted", ` · ${state}`)),
    content,
  );

/** Checkboxes for a kind whose key takes a list, and otherwise a menu. Uploads stand among them. */
function kindField({ key, names, multiple }, draft, edit) {
  const chosen = draft.chosen[key] ?? [];
  const choose = (list) => edit({ chosen: { ...draft.chosen, [key]: list } });
  const uploads = draft.uploads.filter((one) => one.key === key);
  if (!multiple) {
    const own = uploads.map(({ id, name }) => [id, `${name} (uploaded)`]);
    const pick = (name) => choose(name ? [name] : []);
    const menu = select([["", "none"], ...pairs(names), ...own], chosen[0] ?? "", pick, label(key));
    return field(label(key), menu, uploads.find(({ id }) => id === chosen[0])?.summary);
  }
  const box = (id, words) => checkbox(words, chosen.includes(id), () => choose(toggled(chosen, id)));
  return h(
    "fieldset",
    h("legend", label(key)),
    names.map((name) => box(name, name)),
    uploads.map(({ id, name, summary }) => box(id, h("span", h("bdi", name), h("small", summary)))),
  );
}

/** Chooses an upload, in place of the entry that it extends and of any with its name. */
export function withUpload(draft, { key, multiple }, { entry, name, preview }, base) {
  const id = `upload ${name}`; // no name on the server has a space
  const summary = [base?.about, preview.summary].filter(Boolean).join(" ");
  const others = draft.uploads.filter((one) => one.key !== key || one.id !== id);
  const kept = multiple ? (draft.chosen[key] ?? []) : [];
  const chosen = [...kept.filter((one) => ![id, name, base?.id].includes(one)), id];
  return {
    uploads: [...others, { key, id, name, entry, summary, about: base ? base.about : summary }],
    chosen: { ...draft.chosen, [key]: chosen },
  };
}

/** `bases` are the entries that an upload can extend, and `use` takes the stored upload. */
export function uploadButtons(kind, setup, { bases, use }) {
  const offer = { bases, use, maxBytes: setup.max_upload_bytes };
  const button = (sort) =>
    filePicker(`Upload ${sort.title}`, (file) => offerUpload(file, sort, offer));
  const sorts = (kind.uploads ?? []).filter((sort) => !sort.extends || bases.length);
  return sorts.length > 0 && h("div.uploads", sorts.map(button));
}

/** The kind's other keys, each a list of values to tick. */
function options(kind, draft, edit) {
  return Object.entries(kind.options ?? {}).map(([key, values]) => {
    const chosen = draft.chosen[key] ?? [];
    const toggle = (value) => edit({ chosen: { ...draft.chosen, [key]: toggled(chosen, value) } });
    const boxes = Object.entries(values).map(([value, words]) =>
      checkbox(words, chosen.includes(value), () => toggle(value)),
    );
    return fold(label(key), chosen.map((one) => values[one]).join(", "), h("div.boxes", boxes));
  });
}

function prices(draft, kinds, edit) {
  const ids = [...new Set([...modelIds(draft), ...judgeIds(draft, kinds)])];
  const input = (id, part) =>
    h("input", {
      type: "number",
      min: 0,
      step: "any",
      placeholder: part,
      "aria-label": `${label(part)} price of ${id}`,
      value: draft.prices[`${part} ${id}`] ?? "",
      oninput: ({ target }) => edit({ prices: { ...draft.prices, [`${part} ${id}`]: target.value } }),
    });
  const inputs = (id) => PRICE_PARTS.map((part) => input(id, part));
  const row = (id) => h("div.price", { key: id }, h("bdi", id), inputs(id));
  const given = pricedIds(draft, ids).length;
  return fold(
    "Prices",
    given > 0 && `${given} of ${ids.length} given`,
    ids.map(row),
    h("p.hint", "USD per million tokens. Needed only where the plan says that none is known."),
  );
}
