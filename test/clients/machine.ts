import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { vi } from "vitest";
import { programFor } from "../../src/cli/table.ts";
import { folder } from "../support/files.ts";

/** A whole machine in a temporary folder. Paths start with home/, project/ or root/. */
export const machineWith = (files = {}, base = folder()) => {
  const path = (name) => join(base, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(
      path(name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  };
  const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : undefined);
  for (const [name, content] of Object.entries({ "project/sluicegate.yaml": "version: 1\n", ...files }))
    write(name, content);
  const machine = { home: path("home"), cwd: path("project"), root: path("root"), env: {}, platform: "linux" };
  const env = { HOME: machine.home, SLUICEGATE_HOME: path("home/state"), SLUICEGATE_SYSTEM_ROOT: machine.root };
  const policy = path("project/sluicegate.yaml");

  /** Runs a command in this process, with nothing of the real environment. */
  const run = async (...args) => {
    const program = await programFor(args);
    const outer = { ...process.env };
    const become = (values) => {
      for (const name of Object.keys(process.env)) delete process.env[name];
      Object.assign(process.env, values);
    };
    let output = "";
    const spies = [process.stdout, process.stderr].map((stream) =>
      vi.spyOn(stream, "write").mockImplementation((text) => {
        output += text;
        return true;
      }),
    );
    become(env);
    try {
      await program.parseAsync([args[0], "--policy", policy, ...args.slice(1)], { from: "user" });
      return { status: process.exitCode, output };
    } finally {
      process.exitCode = undefined;
      become(outer);
      for (const spy of spies) spy.mockRestore();
    }
  };
  const everything = () =>
    Object.fromEntries(
      readdirSync(base, { recursive: true })
        .filter((name) => statSync(path(name)).isFile())
        .map((name) => [name, read(name)]),
    );
  return { machine, env, policy, path, write, read, run, everything };
};

export const NOTES = { command: "npx", args: ["-y", "notes"] };
export const DESKTOP = "home/.config/Claude/claude_desktop_config.json";
export const LOCAL = "project/.claude/settings.local.json";
