// Small pieces that several views share.

import { h } from "./dom.js";
import { count, usd } from "./format.js";

export function meter({ done, total }, label, words = `${count(done)} of ${count(total)}`) {
  const share = total ? Math.min(done / total, 1) : 0;
  return h("div.meter", {
    role: "progressbar",
    "aria-label": label,
    "aria-valuenow": Math.floor(100 * share),
    "aria-valuetext": words,
    "--share": share,
  });
}

const STATE_WORDS = {
  running: ["Running", "Running"],
  cancelled: ["Cancelling", "Cancelled"],
  stopped: ["Stopping", "Stopped"],
  finished: ["Finishing", "Finished"],
};

export const stateWord = (audit) => STATE_WORDS[audit.state][Number(audit.settled)];

export function badge(audit) {
  return h(
    "span.badge",
    { class: `${audit.state} ${audit.settled ? "" : "busy"}` },
    stateWord(audit),
  );
}

/** A line for the charges that no endpoint stated, if there are any. */
export const estimate = ({ estimated_usd: amount }, suffix) =>
  amount > 0 && h("small", `+ ${usd(amount)} estimated`, suffix);
export const heading = (text) => h("h1", { tabindex: -1 }, h("bdi", text));
export const loading = () => h("p.empty.muted", "Loading…");
export const problem = (text) => h("p.problem", { role: "alert" }, text);
/** Sets what a message has between backticks as code. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));
export const field = (label, control, hint) =>
  h("div", h("label.field", label, control), hint && h("p.hint", hint));

/** `options` are pairs of a value and its words. */
export function select(options, value, choose, label) {
  return h(
    "select",
    { value, "aria-label": label, onchange: (event) => choose(event.target.value) },
    options.map(([one, words]) => h("option", { key: one, value: one }, words)),
  );
}

/** A box that scrolls, and that the keyboard can therefore reach. */
export const scroller = (label, ...children) =>
  h("div.scroller", { tabindex: 0, role: "group", "aria-label": label }, children);

/** `columns` are headings; one that starts with `>` is of numbers. */
export function table(name, columns, rows) {
  const cell = (text) =>
    h("th", { scope: "col", class: text[0] === ">" && "number" }, text.replace(/^>/, ""));
  return h(`table.${name}`, h("thead", h("tr", columns.map(cell))), h("tbody", rows));
}
