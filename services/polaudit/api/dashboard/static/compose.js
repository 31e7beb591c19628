// A new audit: a form that writes the audit file, which can also be edited or loaded.

import { AUDITS, get, send } from "./api.js";
import { ask } from "./dialog.js";
import { change, h } from "./dom.js";
import { entriesOf, fileOf, formFile, idFor, inline, kindLine } from "./draft.js";
import { loadDraft, saveDraft } from "./draft.js";
import { formFields, uploadButtons, withUpload } from "./form.js";
import { formProblem, inFormWords } from "./form-problems.js";
import { count, label } from "./format.js";
import { heading, problem, withCode } from "./parts.js";
import { offerPlan } from "./plan.js";
import { filePicker } from "./upload.js";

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
    const byForm = draft.written === null;
    const wrong = byForm && formProblem(draft, setup.kinds);
    if (wrong) return change(state, { problem: wrong });
    const [id, pilot] = [idFor(draft, file), draft.pilot];
    change(state, { planning: true, problem: null });
    try {
      if (origin?.review) await origin.review(file);
      else {
        const query = `audit=${id}${pilot ? "&pilot=true" : ""}`;
        const forecast = await send("POST", `${AUDITS}/plans?${query}`, file);
        const begin = () => start(id, file, pilot);
        if (form.isConnected) offerPlan(forecast, begin, undefined, byForm && showPrices);
      }
      change(state, { planning: false });
    } catch (error) {
      const problem = byForm ? inFormWords(error.message, draft, setup.kinds) : error.message;
      change(state, { planning: false, problem });
    }
  }

  async function start(id, file, pilot) {
    await send("PUT", `${AUDITS}/${id}${pilot ? "?pilot=true" : ""}`, file);
    edit({ offer: null });
    location.hash = `#/audits/${id}`;
  }

  /** Puts a file, or with null the form, in place of the text. It asks first if that loses any. */
  function replaceText(written, { title, yes }) {
    const kept = [null, "", formFile(draft, setup.kinds), origin?.file, written];
    if (kept.includes(draft.written)) return edit({ written });
    const content = h("p", "The audit file that you edited or loaded will be lost.");
    ask({ title, content, yes, no: "Keep it", act: () => edit({ written }) });
  }

  function load(file) {
    const refuse = (why) => change(state, { problem: `${file.name}: ${why}` });
    const words = { title: ["Replace the text with ", h("bdi", file.name), "?"], yes: "Replace" };
    const reader = new FileReader();
    reader.onerror = () => refuse("it cannot be read.");
    reader.onload = () =>
      /[\ufffd\0]/.test(reader.result)
        ? refuse("this is not UTF-8 text. Save the audit file as UTF-8.")
        : replaceText(reader.result.replace(/\r\n?/g, "\n"), words);
    if (file.size <= setup.max_file_bytes) reader.readAsText(file);
    else refuse(`an audit file holds at most ${count(setup.max_file_bytes)} bytes.`);
  }

  function discardButton() {
    const words = { title: "Discard your edits?", yes: "Discard" };
    const onclick = () => replaceText(origin?.file ?? null, words);
    const text = origin ? "Discard your edits" : "Discard the file and use the form";
    return h("button", { type: "button", onclick }, text);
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
    const pilot = {
      type: "checkbox",
      checked: draft.pilot,
      onchange: () => edit({ pilot: !draft.pilot }),
    };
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
        draft.written === null
          ? formFields(draft, setup, edit)
          : names(draft, setup, edit, discardButton()),
        h(
          "section.card.file",
          h("header", h("h2", "Audit file"), filePicker("Load a file", load, ".yaml,.yml,.json")),
          h("textarea", editor),
          h("p.hint", "Edit it for conditions, sampling and the rest."),
          !origin?.review &&
            h(
              "label.choice",
              h("input", pilot),
              h("span", "Pilot first", h("small", "A few calls, kept, to narrow the forecast.")),
            ),
          problem(state.problem && withCode(state.problem)),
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

function showPrices() {
  document.querySelector("dialog").close();
  const prices = document.getElementById("prices");
  prices.open = true;
  [...prices.querySelectorAll("input")].find((input) => !input.value)?.focus();
}

/** What a file that is written by hand can name, with the uploads made in this tab. */
function names(draft, setup, edit, discard) {
  const item = (name) => h("li", h("code", name));
  const group = (title, list) => h("div", h("h3", title), h("ul.names", list.map(item)));

  function kindGroup(kind) {
    const uploads = draft.uploads.filter((one) => one.key === kind.key);
    const isInFile = () => new RegExp(`^["']?${kind.key}["']?\\s*:|^\\s*{`, "m").test(draft.written);
    function use(stored, base) {
      const line = `${draft.written.replace(/\n?$/, "\n")}${kindLine(kind, [stored])}\n`;
      edit({ ...withUpload(draft, kind, stored, base), ...(isInFile() || { written: line }) });
    }
    const isUnused = ({ entry }) => !Object.values(entry).every((one) => draft.written.includes(one));
    return [
      group(label(kind.key), [...kind.names, ...uploads.map(({ entry }) => inline(entry))]),
      uploadButtons(kind, setup, { bases: [...entriesOf(draft, kind, kind.names), ...uploads], use }),
      uploads.some(isUnused) &&
        h("p.hint.amiss", withCode(`To use an upload, copy its entry under \`${kind.key}\`.`)),
    ];
  }

  return h(
    "section.card.choices",
    { key: "names" },
    h("h2", "Names on this deployment"),
    group("Endpoints", setup.endpoints),
    setup.kinds.map(kindGroup),
    discard,
  );
}
