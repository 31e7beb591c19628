// What to do about each of an audit's problems, and the buttons that do it.

import { resume } from "./actions.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { planChange, sourceOf } from "./edit.js";
import { usd } from "./format.js";
import { field } from "./parts.js";

const JUDGE = " (judge)"; // ends a judge's name in a status

const number = (props) => ({ type: "number", min: 0, step: "any", ...props });

// Each changes the entries of some models in the audit's file. `fields` are asked of each model.
const CORRECT = {
  words: "Correct the id",
  fields: [["id", "Id", { spellcheck: "false", autocapitalize: "off" }]],
  hint: "As the endpoint spells it.",
  change: (entry, { id }) => Object.assign(entry, { id: id.trim() }),
};
const PRICE = {
  words: "Give a price",
  fields: [
    ["input", "Input", number()],
    ["output", "Output", number()],
  ],
  hint: "In USD for a million tokens, from the provider's price list.",
  change(entry, { input, output }) {
    entry.price = { input: Number(input), output: Number(output) };
  },
};
const TOKENS = {
  words: "Raise the token limit",
  fields: [["max_tokens", "Most tokens in a reply", number({ min: 1, step: 1 })]],
  hint: "Reasoning counts against it. Only the replies that were cut off are asked again.",
  change: (entry, { max_tokens }) => Object.assign(entry, { max_tokens: Number(max_tokens) }),
};
const INSIST = {
  words: "Keep asking",
  hint: "The rest is asked and paid for, however few answers it brings.",
  change: (entry) => Object.assign(entry, { keep_asking: true }),
};
const DROP = {
  words: "Drop the model",
  hint: "It leaves the results. Its replies stay stored, and count again if you add it back.",
  change: (entry, _, list) => list.splice(list.indexOf(entry), 1),
};
const [RESUME, EDIT] = ["Resume", "Edit the audit"];
const REWORD = "Its latest reply is below. Change the prompt, or drop the model.";

// By cause: the advice, and the remedies, the likeliest first.
const CAUSES = {
  unknown_id: ["The id may be mistyped or retired. Correct it, or drop the model.", CORRECT, DROP],
  no_price: ["A budget needs a price for each model. Give one, or drop the model.", PRICE, DROP],
  cut_off: ["Its replies need more room. Raise the limit, or drop the model.", TOKENS, DROP],
  unusable: [REWORD, EDIT, DROP, INSIST],
  no_answer: [REWORD, EDIT, DROP],
  endpoint: ["Have the endpoint's key or credit put right, and try again.", RESUME, DROP],
  failing: ["Try again if the fault has passed, or check the settings.", RESUME, EDIT, DROP],
  failed: ["A resume makes the failed calls again, and keeps every answer.", RESUME],
};

const remedy = (advice, ...buttons) =>
  h("div.remedy", h("p", advice), h("div.actions", buttons));

/** Says what to do about `cause` for the models of these `names`, and offers it if it can. */
export function remedies(cause, names, audit, submitting) {
  const [advice, ...offers] = CAUSES[cause] ?? CAUSES.failing;
  if (!submitting) return remedy(`${advice} The same command goes on from the audit file.`);
  if (!audit.settled) return remedy(`${advice} That can be done once the audit has ended.`);
  const keepsOne = audit.models.some(({ name }) => !names.includes(name) && !name.endsWith(JUDGE));
  const button = (offer) => {
    if (offer === EDIT) return h("a.button", { href: `#/audits/${audit.id}/edit` }, EDIT);
    if (offer === RESUME) return h("button", { onclick: () => resume(audit) }, "Try again");
    const words = offer === DROP && names.length > 1 ? "Drop these models" : offer.words;
    return h("button", { onclick: () => amend(audit, names, { ...offer, words }) }, words);
  };
  return remedy(advice, offers.filter((offer) => offer !== DROP || keepsOne).map(button));
}

export function budgetRemedy(audit, submitting) {
  const needed = audit.budget_to_finish_usd;
  const words = needed ? `Raise the budget to ${usd(needed)}` : "Raise the budget";
  if (!submitting) return remedy(`${words} in the audit file, and run the same command.`);
  return remedy(
    "A higher budget pays only for the calls that are left.",
    audit.settled && h("button", { onclick: () => resume(audit) }, words),
  );
}

/** Finds the entry that a status calls `name`, and the list of the file that holds it. */
function find(file, name) {
  for (const [list, suffix] of [
    [file.models, ""],
    [file.judges ?? [], JUDGE],
  ]) {
    const entry = list.find((one) => `${one.name ?? one.id}${suffix}` === name);
    if (entry) return [entry, list];
  }
  return null;
}

/** Asks for a remedy's values, and then shows the plan of the file with that change. */
async function amend(audit, names, { words, fields = [], hint, change }) {
  // If this fails, the fields start empty, and confirming tries again and gives the reason.
  const known = await sourceOf(audit).catch(() => null);
  const inputs = (name, at) => {
    const [entry] = (known && find(known.document, name)) ?? [{}];
    const input = ([key, label, props]) => {
      const own = { name: `${key} ${at}`, required: true, defaultValue: entry[key] ?? "" };
      return field(label, h("input", { ...props, ...own }));
    };
    return h("fieldset.amended", h("legend", h("bdi", name)), fields.map(input));
  };
  ask({
    title: words,
    content: [names.map(inputs), h("p.hint", hint)],
    no: "Back",
    yes: "See the plan",
    async act(entries) {
      const file = (await sourceOf(audit)).document;
      const found = names.map((name) => find(file, name));
      if (found.includes(null)) throw new Error("The audit has been changed meanwhile.");
      found.forEach(([entry, list], at) => {
        const values = fields.map(([key]) => [key, entries.get(`${key} ${at}`)]);
        change(entry, Object.fromEntries(values), list);
      });
      const offer = await planChange(audit, JSON.stringify(file));
      document.querySelector("dialog")?.addEventListener("close", offer);
    },
  });
}
