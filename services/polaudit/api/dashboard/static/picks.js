// Which models the user has searched for, is pointing at, or has pinned.

import { change } from "./dom.js";

export const matches = (picks, name) =>
  name.toLowerCase().includes(picks.filter.trim().toLowerCase());
export const inFocus = (picks) => picks.pointed ?? picks.pinned;

/** Props that make an element stand for a model. */
export function standsFor(picks, name) {
  return {
    key: name,
    onpointerenter: () => change(picks, { pointed: name }),
    onpointerleave: () => change(picks, { pointed: null }),
    onclick: () => change(picks, { pinned: picks.pinned === name ? null : name, pointed: null }),
  };
}
