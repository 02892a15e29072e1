import { resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { secureUrl } from "../../base/secure-url.ts";
import { readConfig } from "../../doors/proxy/config.ts";
import { startProxy } from "../../doors/proxy/server.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import type { Flags, Options } from "../options.ts";
import { runService } from "../service.ts";
import { type ExitCode, print, warn } from "../terminal.ts";

export const examples = [
  "--upstream https://api.openai.com --user-messages trusted",
  "--upstream http://127.0.0.1:11434 --user-messages untrusted --port 7401",
];
export const options = {
  "--upstream <origin>": { help: "the provider's address; each request's path is added to it", required: true },
  "--user-messages <trust>": {
    help: "trusted: user and system messages hold only what your user and you wrote, so an address in one counts as given. untrusted: your agent also pastes pages, mail or search results into them, or strangers write them, so they give nothing, and more calls ask",
    choices: ["trusted", "untrusted"],
    required: true,
  },
  "--policy <file>": "the policy file (default: the config's, or sluicegate.yaml)",
  "--planner <model>": "a model at the same provider, which grants each request the calls that it needs",
  "--untrusted-tools": "strangers wrote some tools' descriptions, as with another's MCP server",
  "--retries <n>": { help: "how often the model may try again after a refusal", min: 0, max: 10, default: 2 },
  "--wait <seconds>": { help: "hold a request open this long for a person's answer", min: 0, max: 3600, default: 0 },
  "--config <file>": "authentication, limits and metrics, as for `serve`",
  "--host <address>": "where to listen (default: 127.0.0.1)",
  "--port <n>": { help: "0 takes any free port (default: 7400)", min: 0, max: 65_535 },
} satisfies Options;

const upstreamAt = (address: string): URL => {
  const url = secureUrl(address, "--upstream");
  if (url.search === "" && url.hash === "" && !/\/v1\/?$/.test(url.pathname)) return url;
  const help = "end it before /v1, which stays in the agent's base URL";
  throw new SluicegateError("input/bad-address", "--upstream has more than the provider's address", help);
};

export const action = (flags: Flags<typeof options>): Promise<ExitCode> => {
  const given = readConfig(flags.config);
  const config = { ...given, listen: { host: flags.host ?? given.listen.host, port: flags.port ?? given.listen.port } };
  const settings = {
    upstream: upstreamAt(flags.upstream),
    trustsMessages: flags.userMessages === "trusted",
    trustsDefinitions: !flags.untrustedTools,
    planner: flags.planner,
    retries: flags.retries,
    waitMs: flags.wait * 1000,
  };
  return runService(
    loadPolicy(flags.policy ?? resolve(config.folder, config.policy)),
    (parts) => startProxy({ ...parts, config, settings, warn }),
    ({ url }) => print(`OPENAI_BASE_URL=${config.url ?? url}/v1`, `ANTHROPIC_BASE_URL=${config.url ?? url}`),
  );
};
