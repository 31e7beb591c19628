// Changes an audit in place, or runs it again as a new one. Both start from its stored file.

import { AUDITS, get, send } from "./api.js";
import { composeView } from "./compose.js";
import { h } from "./dom.js";
import { count, counted, usd } from "./format.js";
import { heading, loading } from "./parts.js";
import { offerPlan } from "./plan.js";
import { fieldsOf } from "./refill.js";

export const sourceOf = (audit) => get(`${AUDITS}/${audit.id}/source`);

/**
 * Forecasts a changed file. Returns the function that shows the plan and offers the change.
 * `words` may give another `title` and `yes`.
 */
export async function planChange(audit, file, words) {
  const plan = await send("POST", `${AUDITS}/plans?audit=${audit.id}`, file);
  const { paid_again: again, reused, spent_usd: spent, budget_to_finish_usd: needed } = plan;
  const content = [
    reused.answers > 0 &&
      h(
        "p.banner",
        h("b", "Only the difference is asked. "),
        `Kept at no cost: ${counted(reused.answers, "stored answer")}.`,
        spent > 0 && ` Spent so far: ${usd(spent)}.`,
      ),
    again > 0 &&
      h(
        "label.banner.warning.choice",
        h("input", { type: "checkbox", required: true }),
        `Pay again for ${count(again)} of the stored answers, which this change replaces.`,
      ),
    plan.advice.length > 0 &&
      needed > 0 &&
      h(
        "label.choice",
        h("input", { type: "checkbox", name: "raise" }),
        `Raise the budget to ${usd(needed)}, which should finish the audit.`,
      ),
  ];
  async function apply(entries) {
    const budget = entries.has("raise") ? `&budget_usd=${needed}` : "";
    await send("PUT", `${AUDITS}/${audit.id}?pay_again=${again > 0}${budget}`, file);
    location.hash = `#/audits/${audit.id}`;
    dispatchEvent(new Event("outdated"));
  }
  const title = ["Change ", h("bdi", audit.name), "?"];
  return () => offerPlan(plan, apply, { title, content, yes: "Change and resume", ...words });
}

function originOf(audit, source, setup, asNew) {
  const key = `${audit.id}-${audit.submitted_at}-${asNew}`;
  const start = { key, file: source.yaml, fields: fieldsOf(source.document, setup) };
  if (asNew) {
    const hint = "This starts a new audit, which pays for every call. The two can be compared.";
    return { ...start, title: `Run ${audit.name} again`, hint };
  }
  const hint = "Stored answers are kept, and only what is new is asked. The plan shows how much.";
  async function review(file) {
    const here = location.hash;
    const offer = await planChange(audit, file);
    if (location.hash === here) offer();
  }
  return { ...start, title: `Edit ${audit.name}`, hint, review };
}

/** The form of a new audit, once the file to fill it with has been read. */
export function editView(id, setup, asNew) {
  const title = asNew ? "Run again" : "Edit";
  let form = null;
  let refusal = null;

  async function refresh() {
    if (form) return form.refresh();
    try {
      const audit = await get(`${AUDITS}/${id}`);
      form = composeView(setup, originOf(audit, await sourceOf(audit), setup, asNew));
    } catch (error) {
      if (error.transient) throw error;
      refusal = error.message;
    }
  }

  function draw(link) {
    if (form) return form.draw(link);
    if (!refusal) return loading();
    const back = h("a.button", { href: `#/audits/${id}` }, "Back to the audit");
    return h("div.card.empty", heading("No file to start from"), h("p", refusal), back);
  }

  return { key: `${title} ${id}`, title: () => title, draw, refresh, pollMs: () => 5000 };
}
