import { writeFileSync } from "node:fs";
import { expect } from "vitest";
import { loadPolicy } from "../../../src/guard/policy/policy.ts";
import { session } from "../../support/serve.ts";
import { commandsIn } from "./markdown.ts";
import { mcpInput } from "./shell.ts";

// The ways in which a fenced block is tried. Each gives `{ languages, run(block, project) }`.

const asClient = { input: mcpInput({ method: "tools/list" }), until: /"tools":\[\{/ };

/** Commands that stay running, or that need a person. */
const MANNERS = [
  [/^sluicegate gateway /, asClient],
  [
    /^sluicegate serve\b/,
    {
      until: /http:\/\/127\.0\.0\.1:\d+\/mcp/,
      meanwhile: async ([url]) => expect((await session(url)).opening.result.serverInfo).toBeDefined(),
    },
  ],
  [
    /^sluicegate proxy\b/,
    {
      until: /(?<=ANTHROPIC_BASE_URL=)http:\S+(?=\s)/,
      // A request for a model would leave the machine.
      meanwhile: async ([url]) => expect((await fetch(`${url}/readyz`)).status).toBe(200),
    },
  ],
  [
    /^sluicegate console\b/,
    {
      terminal: true,
      until: /http:\/\/127\.0\.0\.1:\d+\//,
      meanwhile: async ([url]) => expect((await fetch(url)).status).toBe(200),
    },
  ],
  [/^sluicegate (?:init|install|uninstall|pin|pin-agent|approve)\b/, { terminal: true }],
];

/**
 * Runs each command, which must exit 0. `commands` is keyed by a part of a command's text, and may give its `exit`, what
 * it `prints`, a step to take `before` or `after` it, or words to `append`. `cannotRun` checks it in some other way.
 */
export const sh = ({ prepare, commands = {}, inert } = {}) => ({
  languages: ["sh"],
  run: async ({ text }, project) => {
    await prepare?.(project);
    const lines = commandsIn(text);
    expect(Object.keys(commands).filter((part) => !lines.some((line) => line.includes(part)))).toEqual([]);
    let exports = "";
    for (const line of lines) {
      const [, { before, after, prints, append = "", cannotRun, ...options } = {}] =
        Object.entries(commands).find(([part]) => line.includes(part)) ?? [];
      if (cannotRun) {
        await cannotRun(line);
        continue;
      }
      await before?.(project);
      const command = `${project.filled(line, inert)} ${append}`;
      const [, manner] = MANNERS.find(([pattern]) => pattern.test(line)) ?? [];
      const output = await project.run(exports + command, { ...manner, ...options });
      if (line.startsWith("export ")) exports += `${command}; `;
      if (prints) expect(output).toMatch(prints);
      await after?.(project, output);
    }
  },
});

/** `given` is code that comes before the sample, and `check` after it. `returns` matches its value; `swap` replaces an address. */
export const ts = ({ prepare, ...code }) => ({
  ...code,
  languages: ["ts"],
  run: async ({ text, compiled: { errors, program } }, project) => {
    expect(errors).toEqual([]);
    await prepare?.(project);
    project.filled(code.swap ? text.replace(...code.swap) : text);
    await project.run(`node ${program}`);
  },
});

/** Saves the block under `name`, for `read` to load. */
export const saved = (name, read) => ({
  languages: [name.split(".").at(-1)],
  run: ({ text }, project) => read(project.write(name, text), project, text),
});

export const policy = saved("sluicegate.yaml", (path) => loadPolicy(path));

/** Some keys of a policy. */
export const policyPart = saved("sluicegate.yaml", (path, _project, text) => {
  writeFileSync(path, `version: 1\n${text}`);
  loadPolicy(path);
});

/** A drawing, or a sample of output that `verify` compares with the real thing. It may hide no command. */
export const picture = (verify) => ({
  languages: ["", "text"],
  run: async ({ text }, project) => {
    expect(text).not.toMatch(/^\s*(?:\$ |(?:sluicegate|npm|npx|node|curl|export|sudo|cd) |[A-Z_]+=)/m);
    await verify?.(text, project);
  },
});

export const startsAsClient = (command, project) => project.run(command, asClient);
