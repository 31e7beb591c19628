// The audit's notices, and its models' latest errors and non-answers.

import { h } from "./dom.js";
import { counted, label, sum, when } from "./format.js";
import { callsDone, callsLeft } from "./pace.js";
import { scroller } from "./parts.js";
import { matches } from "./picks.js";
import { budgetRemedy, remedies } from "./remedies.js";

const NAMED = 3; // models named beside a message that many share
const OUT_OF_MONEY = /^the (budget of|next sheet) [^;]*/;
// What a stop's reason tells those who edit the audit file. Here the remedies say it.
const ADVICE = /\. (Give the model a|Raise its `max_tokens`|Read them in replies).*`$/;

/** Lists the audit's problems, each with what to do about it, and then its notices. */
export function notices(audit, submitting) {
  const problem = (kind, cause, names, text) =>
    entry(kind, true, named(names), text, remedies(cause, names, audit, submitting));
  const causes = new Map(audit.models.map((model) => [model.stop_reason, model.stop_cause]));
  const stops = byMessage(audit.models, (model) => model.stop_reason).map(([reason, names]) =>
    problem("Stopped", causes.get(reason), names, reason.replace(ADVICE, "")),
  );
  const others = audit.settled ? audit.models.filter((model) => !model.stop_reason) : [];
  const failing = others.filter((model) => model.failed);
  const failed = `${counted(sum(failing, (model) => model.failed), "call")} failed`;
  const silent = others.filter(
    (model) => !model.usable && !callsLeft(model) && callsDone(model) > model.failed,
  );
  const names = (models) => models.map((model) => model.name);
  const [money] = audit.reason?.match(OUT_OF_MONEY) ?? [];
  const entries = [
    money && entry("Budget", true, null, label(money), budgetRemedy(audit, submitting)),
    ...stops,
    audit.state === "stopped" &&
      silent.length > 0 &&
      problem("Unusable", "no_answer", names(silent), "gave no usable answer"),
    failing.length > 0 && problem("Failed", "failed", names(failing), failed),
    ...audit.notices.map(({ text, shortfall, at }) =>
      entry(shortfall ? "Shortfall" : "Note", shortfall, when(at), text),
    ),
  ];
  if (!entries.some(Boolean)) return null;
  return h("section.card.flush.notices", scroller("Notices", h("ul.entries", entries)));
}

/** Why an audit is incomplete, without the details that its list of problems gives. */
export function briefReason({ reason, models }) {
  const stops = new Set(models.map((model) => model.stop_reason).filter(Boolean));
  const brief = [...stops].reduce((text, stop) => text.replaceAll(`: ${stop}`, ""), reason);
  return brief.replace(OUT_OF_MONEY, "the money ran out");
}

export function messages(audit, picks) {
  const models = audit.models.filter((model) => matches(picks, model.name));
  const errors = byMessage(
    models,
    (model) => model.latest_error !== model.stop_reason && model.latest_error,
  );
  const replies = byMessage(models, (model) => model.latest_non_answer);
  // The server writes a non-answer as its status, a colon and the reply.
  const reply = ([text, names]) => {
    const [, status = "reply", words = text] = text.match(/^(\w+): (.*)$/s) ?? [];
    return entry(status, false, named(names), words);
  };
  const entries = [
    ...errors.map(([text, names]) => entry("Error", true, named(names), text)),
    ...replies.map(reply),
  ];
  return h(
    "section.card.flush.messages",
    h("header", h("h2", "Latest errors and non-answers")),
    entries.length
      ? scroller("Latest errors and non-answers", h("ul.entries", entries))
      : h("p.none.muted", "None."),
  );
}

/** Groups model names by message, since one fault often affects them all. */
function byMessage(models, messageOf) {
  const names = new Map();
  for (const model of models.filter(messageOf)) {
    names.set(messageOf(model), [...(names.get(messageOf(model)) ?? []), model.name]);
  }
  return [...names];
}

function named(names) {
  const first = names.slice(0, NAMED).map((name, at) => [at > 0 && ", ", h("bdi", name)]);
  const rest = names.slice(NAMED);
  return [
    first,
    rest.length > 0 && h("span", { title: rest.join("\n") }, ` and ${rest.length} more`),
  ];
}

function entry(kind, isFault, source, text, remedy) {
  return h(
    "li",
    h("span.tag", { class: !isFault && "plain" }, kind),
    h("div", source && [h("b", source), " "], h("bdi.said", text), remedy),
  );
}
