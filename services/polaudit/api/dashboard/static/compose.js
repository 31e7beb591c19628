// A new audit: a form that writes the audit file, which can also be edited or loaded.

import { AUDITS, get, send } from "./api.js";
import { change, h } from "./dom.js";
import { fileOf, idFor, isJudged, loadDraft, modelIds, saveDraft } from "./draft.js";
import { count, label } from "./format.js";
import { field, heading, problem, select } from "./parts.js";
import { offerPlan } from "./plan.js";

/**
 * `origin` is an audit to start from: its `file`, a `key` for its draft, a `title` and a `hint`.
 * With `review(file)`, the file changes that audit, and starts no new one.
 */
export function composeView(setup, origin) {
  const draft = loadDraft(setup, origin);
  const state = { planning: false, problem: null };

  function edit(changes) {
    saveDraft(Object.assign(draft, changes));
    change(state, { problem: null });
  }

  async function plan(event) {
    event.preventDefault();
    if (state.planning) return;
    const [form, file] = [event.target, fileOf(draft, setup.kinds)];
    if (draft.written === null && !modelIds(draft).length) {
      return change(state, { problem: "Name at least one model." });
    }
    const id = idFor(draft, file);
    change(state, { planning: true, problem: null });
    try {
      if (origin?.review) await origin.review(file);
      else {
        const forecast = await send("POST", `${AUDITS}/plans?audit=${id}`, file);
        if (form.isConnected) offerPlan(forecast, () => start(id, file));
      }
      change(state, { planning: false });
    } catch (error) {
      change(state, { planning: false, problem: error.message });
    }
  }

  async function start(id, file) {
    await send("PUT", `${AUDITS}/${id}`, file);
    edit({ offer: null });
    location.hash = `#/audits/${id}`;
  }

  function load({ target }) {
    const [file] = target.files;
    const refuse = (why) => change(state, { problem: `${file.name}: ${why}` });
    if (!file) return;
    const reader = new FileReader();
    reader.onerror = () => refuse("it cannot be read.");
    reader.onload = () =>
      /[\ufffd\0]/.test(reader.result)
        ? refuse("this is not UTF-8 text. Save the audit file as UTF-8.")
        : edit({ written: reader.result.replace(/\r\n?/g, "\n") });
    if (file.size <= setup.max_file_bytes) reader.readAsText(file);
    else refuse(`an audit file holds at most ${count(setup.max_file_bytes)} bytes.`);
    target.value = ""; // so that the same file can be loaded again
  }

  function draw() {
    const editor = {
      "aria-label": "Audit file",
      spellcheck: "false",
      autocapitalize: "off",
      wrap: "off",
      value: fileOf(draft, setup.kinds),
      oninput: (event) => edit({ written: event.target.value }),
    };
    const picker = h("input.unseen", { type: "file", accept: ".yaml,.yml,.json", onchange: load });
    return [
      h("div.title", heading(origin?.title ?? "New audit")),
      origin && h("p.banner", origin.hint),
      !setup.endpoints.length &&
        h(
          "p.banner.warning",
          h("b", "This deployment has no endpoint. "),
          "Its operator sets POLAUDIT_ENDPOINTS or OPENROUTER_API_KEY.",
        ),
      h(
        "form.compose",
        { onsubmit: plan },
        choices(draft, setup, edit),
        h(
          "section.card.file",
          h("header", h("h2", "Audit file"), h("label.button", "Load a file", picker)),
          h("textarea", editor),
          h(
            "p.hint",
            "Edit it for prices, conditions and the rest. ",
            "To use files of your own, submit with ",
            h("code", "polaudit run --server"),
            ".",
          ),
          problem(state.problem),
          h(
            "div.actions",
            h("span.hint", "No prompt is sent until you confirm."),
            h(
              "button.primary",
              { "aria-disabled": String(state.planning) },
              state.planning ? "Checking…" : "See the plan",
            ),
          ),
        ),
      ),
    ];
  }

  const refresh = async () => Object.assign(setup, await get("/dashboard/setup"));
  return { key: "compose", title: () => "New audit", draw, refresh, pollMs: () => 5000 };
}

const pairs = (list) => list.map((name) => [name, name]);

/** Checkboxes for a kind whose key takes a list, and otherwise a menu. */
function kindField({ key, names, multiple }, draft, edit) {
  const chosen = draft.chosen[key] ?? [];
  const choose = (list) => edit({ chosen: { ...draft.chosen, [key]: list } });
  if (!multiple) {
    const options = [["", "none"], ...pairs(names)];
    const pick = (name) => choose(name ? [name] : []);
    return field(label(key), select(options, chosen[0] ?? "", pick, label(key)));
  }
  const checkbox = (name) => {
    const checked = chosen.includes(name);
    const toggle = () => choose(checked ? chosen.filter((one) => one !== name) : [...chosen, name]);
    return h("label.choice", h("input", { type: "checkbox", checked, onchange: toggle }), name);
  };
  return h("fieldset", h("legend", label(key)), names.map(checkbox));
}

function choices(draft, setup, edit) {
  if (draft.written !== null) return names(setup, edit);
  const bound = (name, props) => ({
    ...props,
    value: draft[name],
    oninput: (event) => edit({ [name]: event.target.value }),
  });
  return h(
    "section.card.choices",
    { key: "form" },
    field("Name", h("input", bound("name"))),
    field(
      "Endpoint",
      select(pairs(setup.endpoints), draft.endpoint, (endpoint) => edit({ endpoint }), "Endpoint"),
    ),
    field(
      "Models",
      h("textarea", bound("models", { rows: 4, spellcheck: "false", autocapitalize: "off" })),
      "One id a line, as the endpoint spells it.",
    ),
    setup.kinds.map((kind) => kindField(kind, draft, edit)),
    isJudged(draft, setup.kinds) &&
      field(
        "Judges",
        h("textarea", bound("judges", { rows: 2, spellcheck: "false", autocapitalize: "off" })),
        "They grade the writing. Best from another provider.",
      ),
    h(
      "div.pair",
      field("Runs", h("input", bound("runs", { type: "number", min: 1, max: 1000 }))),
      field(
        "Budget in USD",
        h("input", bound("budget", { type: "number", min: 0, step: "any", placeholder: "none" })),
      ),
    ),
  );
}

function names({ endpoints, kinds }, edit) {
  const group = (title, list) =>
    h(
      "div",
      h("h3", title),
      h(
        "ul.names",
        list.map((name) => h("li", h("code", name))),
      ),
    );
  return h(
    "section.card.choices",
    { key: "names" },
    h("h2", "Names on this deployment"),
    group("Endpoints", endpoints),
    kinds.map((kind) => group(label(kind.key), kind.names)),
    h(
      "button",
      { type: "button", onclick: () => edit({ written: null }) },
      "Discard the file and use the form",
    ),
  );
}
