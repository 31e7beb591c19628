// The end of `run --dashboard`, whose server leaves with the command.

import { get } from "./api.js";
import { h } from "./dom.js";
import { clock } from "./format.js";

const RETRY_MS = 1500;

/** Goes to the report once the run has saved one. The request is answered only then. */
export async function goToReport() {
  for (;;) {
    try {
      const { report } = await get("/dashboard/ending", null);
      return report ? location.assign("/dashboard/report") : dispatchEvent(new Event("outdated"));
    } catch (error) {
      if (!error.transient) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** Says where the results are, once the run has ended or no longer answers. */
export function runEnded(audit, link, folder) {
  const place = h("code", folder);
  if (audit.settled) {
    const resume = audit.state !== "finished" && " The same command goes on from where it stopped.";
    return h("p.banner", h("b", "The run has ended. "), "The results are in ", place, ".", resume);
  }
  if (!link.lost) return null;
  const lead = link.lost.status === 401 ? "The run has ended. " : "The run does not answer. ";
  return h(
    "p.banner.warning",
    h("b", lead),
    `This is its state at ${clock(link.heardAt)}; the terminal says what became of it. `,
    "Any results are in ",
    place,
    ".",
  );
}
