// The token that the page is signed in with, and what depends on it.

import { AUDITS, send } from "./api.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { counted, usd } from "./format.js";

const OPERATOR = "POLAUDIT_TOKEN";
let token = OPERATOR;

/** Notes the token. For a read-only one, access.css hides what the server would refuse. */
export function actAs(setup) {
  token = setup.token;
  document.documentElement.classList.toggle("read-only", !setup.can_spend);
}

export const signedInAs = (setup) =>
  setup.token !== OPERATOR &&
  h("span.token.muted", { title: "Your token" }, setup.token, !setup.can_spend && " (read-only)");

export function submitters({ started_by: first, charged_to: last }) {
  return [first && `started by ${first}`, last && last !== first && `resumed by ${last}`].filter(Boolean);
}

export function deleteButton(audit) {
  const allowed = [OPERATOR, audit.started_by].includes(token) && !audit.at_vendor;
  return allowed && h("button.spends", { onclick: () => confirmDeletion(audit) }, "Delete");
}

function confirmDeletion(audit) {
  ask({
    title: ["Delete ", h("bdi", audit.name), "?"],
    content: h(
      "p",
      ["Audit ", h("code", audit.id), ` holds ${counted(audit.calls.done, "call")}, `],
      `which cost ${usd(audit.spent_usd)}. Its replies and results cannot be brought back. `,
      "To keep a copy, download the zip first.",
    ),
    no: "Keep it",
    yes: "Yes, delete",
    async act() {
      await send("DELETE", `${AUDITS}/${audit.id}`).catch((error) => {
        if (error.status !== 404) throw error; // otherwise it is gone already
      });
      location.hash = "#/";
    },
  });
}
