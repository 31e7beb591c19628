// Every audit on the deployment, the latest first.

import { AUDITS, get } from "./api.js";
import { h } from "./dom.js";
import { count, percent, statedUsd, usd, wasResumed, when } from "./format.js";
import { badge, estimate, heading, loading, meter, table } from "./parts.js";

const PAGE = 50;

export function listView() {
  let audits = null;
  let offset = 0;

  function turnPage(step) {
    offset = Math.max(0, offset + step * PAGE);
    dispatchEvent(new Event("outdated"));
  }

  function pages() {
    const [newer, older] = [offset > 0, audits.length > PAGE];
    const button = (words, step, possible) =>
      h("button", { disabled: !possible, onclick: () => turnPage(step) }, words);
    return (
      (newer || older) && h("div.actions", button("Newer", -1, newer), button("Older", 1, older))
    );
  }

  return {
    key: "list",
    title: () => "Audits",
    pollMs: () => 2000,
    async refresh() {
      audits = await get(`${AUDITS}?limit=${PAGE + 1}&offset=${offset}`);
    },
    draw() {
      const start = h("a.button.primary", { href: "#/new" }, "Start an audit");
      const columns = ["Audit", "State", "Calls", ">Spent", ">Submitted"];
      return [
        h("div.title", heading("Audits"), audits?.length > 0 && start),
        !audits && loading(),
        audits?.length === 0 &&
          h(
            "div.card.empty",
            h("h2", "No audits yet"),
            h("p", "Start one here, or send one with ", h("code", "polaudit run --server"), "."),
            start,
          ),
        audits?.length > 0 && [
          h("div.card.flush", table("audits", columns, audits.slice(0, PAGE).map(row))),
          pages(),
        ],
      ];
    },
  };
}

function row(audit) {
  const { calls } = audit;
  return h(
    "tr",
    { key: audit.id },
    h(
      "th",
      { scope: "row" },
      h("a", { href: `#/audits/${audit.id}` }, h("bdi", audit.name)),
      h("small", audit.id, audit.started_by && ` · ${audit.started_by}`),
    ),
    h("td", badge(audit), audit.reason && h("small.clamped", audit.reason)),
    h(
      "td",
      meter(calls, "Calls"),
      h("small", `${percent(calls)} · ${count(calls.done)} of ${count(calls.total)}`),
    ),
    h(
      "td.number",
      statedUsd(audit),
      audit.budget_usd && h("small", `of ${usd(audit.budget_usd)}`),
      estimate(audit),
    ),
    h(
      "td.number.muted",
      when(audit.first_submitted_at),
      wasResumed(audit) && h("small", `resumed ${when(audit.submitted_at)}`),
    ),
  );
}
