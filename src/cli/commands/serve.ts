import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { connectTo, launchOf } from "../../doors/mcp/connect.ts";
import { CONFIG_FILE, type Config, configSchema, readConfig } from "../../doors/mcp/serve/config.ts";
import { type Serving, startServing } from "../../doors/mcp/serve/server.ts";
import type { Connect } from "../../doors/mcp/upstream.ts";
import { loadPolicy, type Policy } from "../../guard/policy/policy.ts";
import { type Flags, type Options, REMOTE_SERVER } from "../options.ts";
import { runService } from "../service.ts";
import { type ExitCode, print, warn } from "../terminal.ts";

export const examples = ["-- node server.js", "--config gateway.yaml"];
export const options = {
  "[command...]": {
    help: "one server's command, after --; without it or --url, the config names the servers",
    passThrough: true,
  },
  "--config <file>": "the servers, the callers and the limits (default: gateway.yaml beside the policy)",
  "--policy <file>": "the policy file (default: the config's, or sluicegate.yaml)",
  ...REMOTE_SERVER,
  "--host <address>": "where to listen (default: 127.0.0.1)",
  "--port <n>": { help: "0 takes any free port (default: 8787)", min: 0, max: 65_535 },
  "--whole-context": "the models see nothing but their users' words and what passes this gateway",
} satisfies Options;

const setupOf = (command: readonly string[], flags: Flags<typeof options>): { config: Config; connect?: Connect } => {
  if (command.length === 0 && flags.url === undefined) {
    if (flags.headerFrom)
      throw new SluicegateError("input/bad-option", "--header-from goes with --url", "in the config, use `credential`");
    const file = flags.config ?? join(dirname(flags.policy ?? "."), CONFIG_FILE);
    if (existsSync(file)) return { config: readConfig(file) };
    const help = "write one as in docs/serve.md, or name one server: its command after --, or its address with --url";
    throw new SluicegateError("input/missing-file", `there is no ${printable(file)}`, help);
  }
  if (flags.config !== undefined)
    throw new SluicegateError(
      "input/bad-option",
      "the config names the servers",
      "leave out --config, or the command and --url",
    );
  const launch = launchOf(command, flags.url);
  const config = { ...configSchema.parse({ version: 1, servers: { server: launch } }), folder: process.cwd() };
  return { config, connect: connectTo(launch, flags.headerFrom) };
};

const announce = ({ url, backends }: Serving, config: Config, { contracts, grants }: Policy): void => {
  for (const { name } of backends.filter(({ pin }) => pin() === undefined))
    warn(`${name} is not pinned, so its definitions count as untrusted content; see \`sluicegate pin\``);
  const named = new Set([...contracts.keys(), ...grants.map(({ tool }) => tool)]);
  const unused = [...named].filter((tool) => !backends.some(({ prefix = "" }) => tool.startsWith(prefix)));
  if (unused.length > 0)
    warn(
      `with several servers the policy names a tool as SERVER/tool, so these apply to none: ${printable(unused.join(", "), 500)}`,
    );
  print(...backends.map(({ name, prefix = "" }) => `${name}: ${url}/${prefix}mcp`));
  if (config.url !== undefined) print(`Clients use ${printable(config.url)}, whose proxy must end TLS.`);
};

export const action = async (command: string[], flags: Flags<typeof options>): Promise<ExitCode> => {
  const { config: given, connect } = setupOf(command, flags);
  const listen = { host: flags.host ?? given.listen.host, port: flags.port ?? given.listen.port };
  const config = { ...given, listen, wholeContext: flags.wholeContext ?? given.wholeContext };
  const policy = loadPolicy(flags.policy ?? resolve(config.folder, config.policy));
  return runService(
    policy,
    (parts) => startServing({ ...parts, config, connect, warn }),
    (serving) => {
      process.once("exit", serving.kill);
      announce(serving, config, policy);
    },
  );
};
