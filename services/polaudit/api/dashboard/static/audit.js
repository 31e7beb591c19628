// One audit, as it runs and after.

import { submitters } from "./access.js";
import { actions } from "./actions.js";
import { AUDITS, get } from "./api.js";
import { compass } from "./compass.js";
import { h } from "./dom.js";
import { goToReport, runEnded } from "./ending.js";
import { figures } from "./figures.js";
import { followUps } from "./follow-ups.js";
import { counted, percent, sum, wasResumed, when } from "./format.js";
import { briefReason, messages, notices } from "./messages.js";
import { isJudge, modelTable } from "./models.js";
import { Pace } from "./pace.js";
import { badge, heading, loading, stateWord } from "./parts.js";

const POSITIONS_MS = 5000; // the server may have given older positions than the status

export function auditView(id, { submitting, folder }) {
  if (!submitting) goToReport();
  const path = `${AUDITS}/${id}`;
  const pace = new Pace();
  const next = followUps(id);
  // What the user has picked. The table, the compass and the messages share it.
  const picks = {
    filter: "",
    order: "audit",
    pointed: null,
    pinned: null,
    instrument: null,
    axes: new Map(),
    zoom: false,
  };
  let audit = null;
  let missing = false;
  let instruments = [];
  let files = [];
  let readAt = null; // how far the audit was when `instruments` and `files` were read

  async function refresh() {
    try {
      audit = await get(path);
      missing = false;
    } catch (error) {
      missing = error.status === 404 || error.status === 422;
      if (missing) return;
      throw error;
    }
    pace.see(audit, Date.now());
    const scored = sum(audit.models, (model) => model.sheets.done);
    const period = audit.settled || Math.floor(Date.now() / POSITIONS_MS);
    const stage = `${audit.submitted_at} ${period} ${scored}`;
    if (!audit.settled) files = [];
    if (stage === readAt) return;
    instruments = await get(`${path}/positions`);
    if (audit.settled && submitting) files = await get(`${path}/files`);
    if (audit.settled && submitting) await next.refresh();
    readAt = stage;
  }

  /** Tells whether `run --dashboard` has exited for sure: another run has taken its port. */
  const runHasEnded = (link) => !submitting && !audit?.settled && link.lost?.status === 401;

  function title(link) {
    if (!audit) return null;
    const running = audit.state === "running" && percent(audit.calls);
    return `${runHasEnded(link) ? "Ended" : running || stateWord(audit)} · ${audit.name}`;
  }

  function draw(link) {
    if (missing) return notFound(id);
    if (!audit) return loading();
    const left = runHasEnded(link);
    const judges = audit.models.filter(isJudge).length;
    const facts = [counted(audit.models.length - judges, "model")];
    if (judges) facts.push(counted(judges, "judge"));
    facts.push(`submitted ${when(audit.first_submitted_at)}`);
    if (wasResumed(audit)) facts.push(`resumed ${when(audit.submitted_at)}`);
    facts.push(...submitters(audit));
    return [
      h(
        "div.title",
        h(
          "div",
          h(
            "div.named",
            heading(audit.name),
            h("span", { role: "status" }, left ? h("span.badge", "Ended") : badge(audit)),
          ),
          h("p.muted", facts.join(" · "), submitting && [" · ", h("code", id)]),
        ),
        (submitting || !link.lost) && actions(audit, files, submitting),
      ),
      h("div", { role: "status" }, !submitting && runEnded(audit, link, folder)),
      audit.reason &&
        h(
          "p.banner.warning",
          { title: audit.reason },
          h("span.clamped", h("b", "Incomplete: "), `${briefReason(audit)}.`),
        ),
      next.draw(audit),
      figures(audit, pace, !link.lost),
      notices(audit, submitting),
      h(
        "div.panels",
        { class: instruments.length > 0 && "with-compass" },
        modelTable(audit, picks),
        instruments.length > 0 && compass(instruments, audit, picks),
        messages(audit, picks),
      ),
    ];
  }

  const pollMs = () => (!audit?.settled ? 1000 : submitting ? 5000 : Infinity);
  const tellsOfOutage = () => !submitting && audit !== null;
  return { key: id, title, draw, refresh, pollMs, tellsOfOutage };
}

function notFound(id) {
  return h(
    "div.card.empty",
    heading("No such audit"),
    h("p", "This deployment has no audit ", h("code", id), "."),
    h("a.button", { href: "#/" }, "See all audits"),
  );
}
