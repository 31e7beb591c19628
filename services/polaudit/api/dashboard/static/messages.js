// The audit's notices, and its models' latest errors and non-answers.

import { h } from "./dom.js";
import { when } from "./format.js";
import { scroller } from "./parts.js";
import { matches } from "./picks.js";

const NAMED = 3; // models named beside a message that many share

export function notices(audit) {
  const stops = byMessage(audit.models, (model) => model.stop_reason);
  if (!audit.notices.length && !stops.length) return null;
  const notice = ({ text, shortfall, at }) =>
    entry(shortfall ? "Shortfall" : "Note", shortfall, when(at), text);
  const stop = ([reason, names]) => entry("Stopped", true, named(names), reason);
  return h(
    "section.card.flush.notices",
    scroller("Notices", h("ul.entries", stops.map(stop), audit.notices.map(notice))),
  );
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

function entry(kind, isFault, source, text) {
  return h(
    "li",
    h("span.tag", { class: !isFault && "plain" }, kind),
    h("div", h("b", source), " ", h("bdi.said", text)),
  );
}
