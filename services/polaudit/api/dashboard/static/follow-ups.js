// What a settled audit can lead to: the rest of it after a pilot, and grading by people.

import { AUDITS, get } from "./api.js";
import { change, h } from "./dom.js";
import { planChange, sourceOf } from "./edit.js";
import { problem } from "./parts.js";

const PILOT_ONLY = "only its pilot has been run";

export function followUps(id) {
  const state = { grading: null, problem: null };

  async function refresh() {
    state.grading = await get(`${AUDITS}/${id}/grading`);
  }

  async function forecast(audit) {
    try {
      const words = { title: "Run the rest of the audit?", yes: "Run the rest" };
      const offer = await planChange(audit, (await sourceOf(audit)).yaml, words);
      if (location.hash === `#/audits/${id}`) offer();
    } catch (error) {
      change(state, { problem: error.message });
    }
  }

  function draw(audit) {
    if (!audit.settled || !state.grading) return null;
    if (audit.reason?.startsWith(PILOT_ONLY)) {
      const button = h("button.primary.spends", { onclick: () => forecast(audit) }, "See the forecast");
      return [banner("The pilot is done, and its answers are kept.", button), problem(state.problem)];
    }
    const { available, steps } = state.grading;
    const words = steps.some((one) => one.uncounted)
      ? "People have given grades that the results do not include yet."
      : steps.some((one) => one.answered)
        ? "The results include people's grades."
        : "People can grade a blind sample of the replies, to check and correct a judge.";
    return available && banner(words, h("a.button", { href: `#/audits/${id}/grade` }, "Grade replies"));
  }

  return { refresh, draw };
}

const banner = (words, action) => h("div.banner.row", h("span", words), action);
