import { onTestFinished } from "vitest";
import { guardInMemory } from "../../src/guard/guard.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { unpack } from "../../src/guard/records/entries.ts";
import { officePolicy, TOOLS } from "../support/office.ts";

/** A conversation in memory, its door, and what has been logged. */
export const opened = async (policy = {}, options = {}) => {
  const guard = await guardInMemory(loadPolicy(officePolicy({ ...policy, tools: { ...TOOLS, ...policy.tools } })));
  onTestFinished(() => guard.close());
  const conversation = await guard.conversation(options);
  const logged = async (wanted = "decision") => {
    const entries = [];
    for await (const entry of guard.home.store.entries()) if (entry.type === wanted) entries.push(unpack(entry));
    return entries;
  };
  return { guard, conversation, door: conversation.door, logged };
};
