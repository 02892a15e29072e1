import { join } from "node:path";
import { vi } from "vitest";
import { reviewArtifact } from "../../src/cli/commands/pin-artifact.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { put } from "../sandbox/support.ts";
import { folder } from "../support/files.ts";

export const skillText = (front = "", body = "Summarise the notes.") =>
  `---\nname: notes\ndescription: >\n  Writes release notes.\n${front}\n---\n${body}\n`;

export const project = (settings = {}, files = {}) => {
  const root = join(folder(), "work");
  const policy = put(join(root, "sluicegate.yaml"), { version: 1, ...settings });
  const skill = join(root, "skills", "notes");
  for (const [name, text] of Object.entries({
    "SKILL.md": skillText(),
    "references/style.md": "Be brief.\n",
    ...files,
  }))
    put(join(skill, name), text);
  const accept = async (kind = "skill", path = skill) =>
    (await reviewArtifact(loadPolicy(policy), kind, path)).record();
  return { root, policy, skill, accept, lock: join(root, "sluicegate.lock") };
};

/** Runs a command in this process, which is far quicker than starting one. */
export const captured = async (command) => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    const status = await command();
    return { status, stdout: write.mock.calls.map(([text]) => text).join("") };
  } finally {
    write.mockRestore();
  }
};
