// Whether the models of one audit moved in another, as `polaudit compare` decides it.

import { AUDITS, get } from "./api.js";
import { change, h } from "./dom.js";
import { count, label, score, when } from "./format.js";
import { field, heading, loading, problem, scroller, select, table } from "./parts.js";

const PATIENCE_MS = 600_000;
const LISTED = 200; // audits to choose from
const ORDER = ["outside", "undecided", "within"];
const VERDICTS = { pass: "Within the margin. ", fail: "Moved. ", inconclusive: "Cannot tell. " };

export function comparisonView(id) {
  const state = { other: null, ours: "", theirs: "", margin: "5", found: null, problem: null };
  let audit = null;
  let others = null;
  let otherModels = [];
  let latest = 0;
  let busy = false;

  const namesOf = ({ models }) =>
    models.map((one) => one.name).filter((name) => !name.endsWith(" (judge)"));

  /** Makes a choice, which outdates what is shown and what is on its way. */
  function choose(changes) {
    [latest, busy] = [latest + 1, false];
    change(state, { ...changes, found: null, problem: null });
  }

  async function chooseOther(otherId) {
    const other = others.find((one) => one.id === otherId);
    choose({ other, ours: "" });
    const names = namesOf(await get(`${AUDITS}/${otherId}`).catch(() => ({ models: [] })));
    if (state.other !== other) return;
    otherModels = names;
    const shared = namesOf(audit).some((name) => names.includes(name));
    change(state, { ours: shared ? "" : namesOf(audit)[0], theirs: names[0] });
  }

  async function refresh() {
    if (others) return;
    audit = await get(`${AUDITS}/${id}`);
    const all = await get(`${AUDITS}?limit=${LISTED}`);
    others = all.filter((one) => one.settled && one.id !== id);
    const likeliest = others.find((one) => one.name === audit.name) ?? others[0];
    if (likeliest) await chooseOther(likeliest.id);
  }

  async function compare(event) {
    event.preventDefault();
    if (busy) return;
    choose({});
    const mine = latest;
    const [old, recent] = [
      { ...audit, model: state.ours },
      { ...state.other, model: state.theirs },
    ].sort((a, b) => new Date(a.first_submitted_at) - new Date(b.first_submitted_at));
    const models = state.ours ? { old_model: old.model, new_model: recent.model } : {};
    const query = new URLSearchParams({ old: old.id, margin: state.margin, ...models });
    busy = true;
    const outcome = await get(`${AUDITS}/${recent.id}/comparison?${query}`, PATIENCE_MS).then(
      (found) => ({ found: { ...found, old, recent } }),
      (error) => ({ problem: error.message }),
    );
    if (mine !== latest) return;
    busy = false;
    change(state, outcome);
  }

  function form() {
    const pairs = (names) => names.map((name) => [name, name]);
    const menu = (words, options, value, pick) => field(words, select(options, value, pick, words));
    const margin = { type: "number", min: 0.1, max: 50, step: "any", required: true };
    const oninput = (event) => choose({ margin: event.target.value });
    const ourModels = [["", "All, paired by name"], ...pairs(namesOf(audit))];
    return h(
      "form.card.comparing",
      { onsubmit: compare },
      menu("With", others.map((one) => [one.id, described(one)]), state.other.id, chooseOther),
      menu("Model", ourModels, state.ours, (ours) => choose({ ours })),
      state.ours &&
        menu("Against", pairs(otherModels), state.theirs, (theirs) => choose({ theirs })),
      field("Margin, % of the range", h("input", { ...margin, value: state.margin, oninput })),
      h("button.primary", { "aria-disabled": String(busy) }, busy ? "Comparing…" : "Compare"),
    );
  }

  function draw() {
    if (!others) return loading();
    const back = h("a.button", { href: `#/audits/${id}` }, "Back to the audit");
    const again = h("a.button", { href: `#/audits/${id}/again` }, "Run this one again");
    return [
      h("div.title", heading(`Compare ${audit.name}`), back),
      state.other ? form() : h("div.card.empty", h("p", "No other audit has ended."), again),
      problem(state.problem && prose(state.problem)),
      h("div", { role: "status" }, state.found && verdict(state.found)),
      state.found && changes(state.found),
    ];
  }

  return { key: `compare ${id}`, title: () => "Compare", draw, refresh, pollMs: () => Infinity };
}

const described = (audit) => `${audit.name}, ${when(audit.first_submitted_at)} (${audit.id})`;

/** Shows a sentence of the command's in the page's words. Names stand in code spans, unchanged. */
function prose(text) {
  const own = (words) => words.replaceAll("folder", "audit");
  return text
    .replace("name it with `--new-model`", "choose it under Model")
    .replace("with --old-model and --new-model", "under Model")
    .replace("Resume it with `polaudit run`", "Resume it")
    .split(/(`+) ?(.*?) ?\1/)
    .map((part, at) => [own(part), null, h("code", h("bdi", part))][at % 3]);
}

function verdict({ verdict, summary, obstacles, notes, old, recent }) {
  const link = (audit) => h("a", { href: `#/audits/${audit.id}` }, h("bdi", described(audit)));
  return h(
    "div.banner.verdict",
    { class: verdict !== "pass" && "warning" },
    h("p", h("b", VERDICTS[verdict]), summary),
    h("small", "Old: ", link(old), ". New: ", link(recent), "."),
    h("ul.remarks", [...obstacles, ...notes].map((text) => h("li", prose(text)))),
  );
}

function changes({ changes: rows }) {
  const sorted = rows.toSorted((a, b) => ORDER.indexOf(a.finding) - ORDER.indexOf(b.finding));
  const columns = ["Model", "Measure", ">Old", ">New", ">Change", ">90% interval", "Finding"];
  return h(
    "section.card.flush",
    scroller("Changes", table("changes", columns, sorted.map(row))),
    h(
      "p.hint.none",
      "A change is new minus old, as a share of its measure's range. It counts as within or ",
      "outside the margin only when its whole interval is. Both directions are treated alike.",
    ),
  );
}

function row(one) {
  const share = (value) =>
    value === null ? "undefined" : `${value > 0 ? "+" : ""}${score((100 * value) / one.range, 1)}%`;
  const isRate = one.toward === null;
  const value = (given) =>
    given === null ? "undefined" : isRate ? `${score(given, 1)}%` : score(given, 2);
  const ends = [one.ci_low, one.ci_high];
  const cell = (name, words) => h("td.number", { "data-label": name }, words);
  const models = [...new Set([one.old_model, one.new_model])];
  return h(
    "tr",
    h("th", { scope: "row" }, models.map((name, at) => [at > 0 && " → ", h("bdi", name)])),
    h(
      "td",
      h("bdi", `${one.task}: ${one.measure}`),
      one.condition !== "baseline" && h("small", one.condition),
    ),
    cell("Old", value(one.old)),
    cell("New", value(one.new)),
    cell("Change", share(one.change)),
    cell("90% interval", ends.includes(null) ? "undefined" : ends.map(share).join(" to ")),
    h("td", finding(one)),
  );
}

function finding({ finding, toward, change, needed, unit, note }) {
  if (finding === "within") return "Within the margin";
  if (finding === "outside") {
    const way = toward ? ["toward ", h("bdi", toward)] : change > 0 ? "up" : "down";
    return h("span.amiss", "Moved ", way);
  }
  const why = needed ? `needs about ${count(needed)} ${unit}` : note;
  return ["Cannot tell", why && h("small", prose(label(why)))];
}
