// What can be done with an audit: cancel, resume, edit, repeat or compare it, and take its results.

import { deleteButton } from "./access.js";
import { AUDITS, send } from "./api.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { counted, sum, usd } from "./format.js";
import { callsLeft, costOfRest } from "./pace.js";
import { field } from "./parts.js";

const REPORT = "report.html";
const LASTING = ["unknown_id", "no_price", "cut_off", "unusable"]; // causes that no resume cures

export function actions(audit, files, submitting) {
  const path = `${AUDITS}/${audit.id}`;
  const report = { href: `${path}/files/${REPORT}`, target: "_blank", rel: "noopener" };
  const changeable = submitting && audit.settled;
  const cancellable = audit.state === "running" && !audit.building_results;
  const page = (name, words) => h("a.button", { href: `#/audits/${audit.id}/${name}` }, words);
  return h(
    "div.actions",
    cancellable && h("button.spends", { onclick: () => cancel(audit) }, "Cancel audit"),
    changeable && [
      audit.state !== "finished" && h("button.spends", { onclick: () => resume(audit) }, "Resume"),
      page("edit", "Edit"),
      page("again", "Run again"),
      page("compare", "Compare"),
      deleteButton(audit),
    ],
    files.length > 0 && h("a.button", { href: `${path}/archive`, download: "" }, "Download zip"),
    files.includes(REPORT) && h("a.button.primary", report, "Open report"),
  );
}

async function tell(audit, action, body) {
  const after = await send("POST", `${AUDITS}/${audit.id}/${action}`, body && JSON.stringify(body));
  dispatchEvent(new Event("outdated"));
  return after;
}

function cancel(audit) {
  ask({
    title: ["Cancel ", h("bdi", audit.name), "?"],
    content: h(
      "p",
      "No new call starts. Calls in flight are stored, ",
      "and the results are built from what there is. ",
      "You can resume later without paying for any answer twice.",
    ),
    no: "Keep running",
    yes: "Yes, cancel",
    async act() {
      if ((await tell(audit, "cancel")).state === "cancelled") return;
      throw new Error("Nothing was cancelled: the audit had no more calls to make.");
    },
  });
}

export function resume(audit) {
  const { spent_usd: spent, budget_usd: budget, budget_to_finish_usd: needed } = audit;
  const left = (model) => callsLeft(model) + model.failed;
  const { cost, unknown } = costOfRest(audit.models, left);
  const outlook = [
    cost > 0 && `At the cost so far, that is about ${usd(cost)}, or ${usd(spent + cost)} in all. `,
    needed
      ? `A budget of ${usd(needed)} should finish the audit.`
      : unknown > 0 && `For ${counted(unknown, "model")}, the cost cannot be told yet.`,
  ];
  const input = h("input", {
    name: "budget",
    type: "number",
    min: 0,
    step: "any",
    placeholder: budget ?? "none",
    defaultValue: needed ?? "",
  });
  const stuck = audit.models.filter((model) => LASTING.includes(model.stop_cause)).length;
  const unchanged = budget ? `it stays at ${usd(budget)}` : "nothing limits the spend";
  ask({
    title: ["Resume ", h("bdi", audit.name), "?"],
    content: [
      h("p", `Still to make: ${counted(sum(audit.models, left), "call")}. `, outlook),
      stuck > 0 &&
        h(
          "p.banner.warning",
          `A resume changes nothing for ${counted(stuck, "stopped model")}. `,
          "The buttons beside each stop do.",
        ),
      field(
        "New budget in USD",
        input,
        `It includes the ${usd(spent)} already spent. Left empty, ${unchanged}.`,
      ),
    ],
    no: "Not now",
    yes: "Yes, resume",
    act(entries) {
      const raised = entries.get("budget") ? Number(entries.get("budget")) : null;
      if ((raised ?? budget ?? Infinity) <= spent) {
        throw new Error(`Give a budget above the ${usd(spent)} already spent.`);
      }
      return tell(audit, "resume", { budget_usd: raised });
    },
  });
}
