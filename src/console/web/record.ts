import type { Chain } from "../shapes.ts";
import { get, problemOf } from "./client.ts";
import { badge, button, code, empty, h, heading, meta, muted, plural, when } from "./dom.ts";
import type { Screen } from "./view.ts";

const verdict = ({ ok, entries, head, problem }: Chain): HTMLElement => {
  const state = badge(ok ? { text: "The chain verifies", tone: "good" } : { text: "The chain is broken", tone: "bad" });
  const size = h("span", {}, ok ? plural(entries, "entry", "entries") : problem);
  const facts = meta(state, size, when(new Date().toISOString()));
  const advice = ok
    ? "An older copy of the store would verify too, and so would a rewrite by someone who has the key. Note this head elsewhere, and check it later with sluicegate log --verify --head."
    : "Keep a copy of the store, and compare it with a backup.";
  return h("div", "panel verdict stack", facts, ok && h("p", {}, "Head: ", code(head)), muted(advice));
};

export const record: Screen = async () => {
  const result = h("div", { role: "status" }, empty("Not checked yet", "Verifying reads the whole log."));
  const verify = button("Verify the chain", "primary", async () => {
    result.replaceChildren(empty("Verifying…", "A long log takes a while."));
    result.replaceChildren(await get<Chain>("chain").then(verdict, (error) => empty("Not checked", problemOf(error))));
  });
  return [heading("Record", "Check that no entry of the log was altered or removed.", verify), result];
};
