import { endLike } from "../../doors/sandbox/process/ending.ts";
import { runSandboxed } from "../../doors/sandbox/run.ts";
import { type Flags, type Options, POLICY } from "../options.ts";
import { warn } from "../terminal.ts";

export const examples = ["-- npm test"];
export const options = {
  "<command...>": { help: "the command, after --", passThrough: true },
  ...POLICY,
  "--conversation <name>": "share labels with gateways and other runs, and keep them across restarts",
} satisfies Options;

export const action = async (command: string[], flags: Flags<typeof options>): Promise<never> =>
  endLike(await runSandboxed({ ...flags, command, warn }));
