import { existsSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { messageOf } from "../base/errors.ts";
import { stateFolder } from "../base/state-folder.ts";
import { lastFiring } from "../doors/hooks/heartbeat.ts";
import { isProblem, readDocument } from "../doors/hooks/settings/document.ts";
import { ownHooksIn } from "../doors/hooks/settings/hook-layout.ts";
import { ownGateway } from "../doors/hooks/settings/own-commands.ts";
import { setupOf } from "../doors/hooks/settings/read.ts";
import { serverEntries } from "../doors/hooks/settings/servers.ts";
import type { ClientSetup, ConfiguredServer } from "../doors/hooks/settings/setup.ts";
import { identityOf } from "../guard/policy/identity.ts";
import { loadPolicy, type Policy } from "../guard/policy/policy.ts";
import { type Client, type HookClient, hasHooks, type Machine } from "../guard/workspace/client-files.ts";
import { realPlace, within } from "../guard/workspace/real-place.ts";
import { at, type Finding, type SandboxCheckup, sandboxCheckup } from "./sandbox-checkup.ts";

export interface Checkup {
  readonly client: Client;
  readonly status: "enforcing" | "observing" | "never seen firing" | "not covered";
  readonly lastFired: string | undefined;
  readonly findings: readonly Finding[];
  /** Undefined for a client without our hooks. */
  readonly sandbox: SandboxCheckup | undefined;
  /** The ways in which the agent could answer its own questions. */
  readonly reachesApprove: readonly Finding[];
}

/** What `install` cannot do for the user. */
export const NEXT_STEPS: Readonly<Record<Client, string>> = {
  "claude-code": "restart Claude Code in this project",
  cursor: "reopen this project in Cursor, as a trusted workspace",
  codex: "restart Codex, trust this project, and trust the hooks in /hooks; until then it skips them",
  gemini: "restart Gemini CLI, and trust this folder if it asks",
  "claude-desktop": "quit and reopen Claude Desktop",
  vscode: "restart the MCP servers in VS Code",
  windsurf: "restart Windsurf",
  zed: "restart Zed",
  opencode: "restart opencode",
};

const OBSERVING = {
  why: "the policy's mode is observe: calls are recorded, not stopped",
  fix: "remove `mode: observe`",
};

const reinstall = (client: Client): string => `run \`sluicegate install ${client}\``;
const hasWorkspace = (client: Client): boolean => client !== "claude-desktop";

const policyOrFinding = (file: string): Policy | Finding => {
  try {
    return loadPolicy(file);
  } catch (error) {
    const [problem] = messageOf(error).split("\n");
    return { why: `its policy does not load: ${problem}`, fix: "repair it, or run `sluicegate init`" };
  }
};

/** An upgrade of Node, or a move of this program, leaves the installed commands pointing at nothing. */
const missingPrograms = (client: Client, { files, hooks }: ClientSetup): Finding[] => {
  const starts = (hooks ? [hooks.place.file] : files).flatMap((file) => {
    const read = readDocument(file);
    if (!read || isProblem(read)) return [];
    const commands = hasHooks(client)
      ? ownHooksIn(read.value, client)
      : serverEntries(read, client).flatMap(({ words }) => ownGateway(words) ?? []);
    return commands.flatMap(({ start }) => start);
  });
  return [...new Set(starts)]
    .filter((word) => isAbsolute(word) && !existsSync(word))
    .map((word) => ({ why: `the guard cannot start, since ${word} is gone`, fix: reinstall(client) }));
};

const missingHooks = (client: HookClient, { hooks, hooksFault }: ClientSetup): Finding[] => {
  if (hooksFault) return [{ why: `${at(hooksFault.place)} ${hooksFault.cause}`, fix: hooksFault.fix }];
  return hooks ? [] : [{ why: "no hooks are installed for this project", fix: reinstall(client) }];
};

const missingGateways = (client: Client, servers: readonly ConfiguredServer[]): Finding[] => {
  if (servers.length === 0) return [{ why: "it has no hooks, and no servers to wrap", fix: "use its own prompts" }];
  return servers
    .filter(({ gatewayPolicy }) => gatewayPolicy === undefined)
    .map(({ name, launch, place }) =>
      "command" in launch && launch.command.length > 0
        ? { why: `${at(place)} the server ${name} has no gateway`, fix: reinstall(client) }
        : {
            why: `${at(place)} the server ${name} is not a local command, so no gateway wraps it`,
            fix: "wrap it in `sluicegate gateway --url`, switch it off, or keep the client's prompts on for it",
          },
    );
};

const rootsOf = ({ launch }: ConfiguredServer, { cwd, home }: Machine): string[] =>
  "command" in launch && /filesystem/.test(identityOf(launch).key)
    ? launch.command
        .slice(1)
        .map((word) => word.replace(/^(?:~|\$\{(?:userHome|(?:env:)?HOME)\}|\{env:HOME\})(?=$|[\\/])/, () => home))
        .map((word) => word.replace(/^\$\{workspaceFolder\}/, () => cwd))
        .filter((word) => isAbsolute(word) || word.startsWith("."))
        .map((word) => resolve(cwd, word))
    : [];

const waysToState = (client: Client, servers: readonly ConfiguredServer[], machine: Machine): Finding[] => {
  const holdsState = (folder: string): boolean => within(realPlace(folder), realPlace(stateFolder()));
  const move = "set SLUICEGATE_HOME to a folder outside it";
  const roots = servers
    .filter((server) => rootsOf(server, machine).some(holdsState))
    .map(({ name }) => ({
      why: `the state folder is inside a root of the server ${name}`,
      fix: `narrow the root, or ${move}`,
    }));
  const inWorkspace = hasWorkspace(client) && holdsState(machine.cwd);
  return inWorkspace ? [{ why: "the state folder is inside the workspace", fix: move }, ...roots] : roots;
};

const waysToRun = (client: Client, policies: readonly Policy[], isEnforcing: boolean): Finding[] => {
  const why = "it has a shell that no hook stops";
  if (!hasWorkspace(client)) return [];
  if (!hasHooks(client)) return [{ why, fix: "keep the client's own prompts on for terminal commands" }];
  const ways = isEnforcing ? [] : [{ why, fix: "get its hooks enforcing" }];
  if (policies.some(({ grants }) => grants.some(({ tool }) => tool === "project.unsandboxed")))
    ways.push({
      why: "the policy grants project.unsandboxed, so a test that the agent has edited runs with your rights",
      fix: "get the sandbox working, and remove the grant",
    });
  return ways;
};

const firedSinceInstall = (client: Client, { hooks }: ClientSetup, project: string): Date | undefined => {
  const fired = lastFiring(stateFolder(), client, project);
  // Codex skips a changed hook until it is trusted again.
  return client === "codex" && fired && hooks && fired < statSync(hooks.place.file).mtime ? undefined : fired;
};

/** `trial` says why a policy's sandbox fails its own test, if it does. */
export const checkup = async (
  client: Client,
  machine: Machine,
  trial: (policy: string) => Promise<string | undefined>,
): Promise<Checkup> => {
  const setup = setupOf(client, machine);
  const servers = setup.servers.filter(({ disabled }) => !disabled);
  const files = hasHooks(client) ? [setup.hooks?.policy] : servers.map(({ gatewayPolicy }) => gatewayPolicy);
  const loaded = [...new Set(files)].flatMap((file) => (file === undefined ? [] : [policyOrFinding(file)]));
  const policies = loaded.filter((each) => "settings" in each);
  const gaps = [
    ...setup.problems.map(({ place, cause }) => ({ why: `${at(place)} ${cause}`, fix: "repair the file" })),
    ...(hasHooks(client) ? missingHooks(client, setup) : missingGateways(client, servers)),
    ...loaded.filter((each) => "why" in each),
    ...missingPrograms(client, setup),
  ];
  const observing = policies.flatMap(({ settings }) => (settings.mode === "observe" ? [OBSERVING] : []));
  const [policy] = policies;
  const fired = policy && firedSinceInstall(client, setup, policy.project);
  const unseen = {
    why: `the ${hasHooks(client) ? "hooks" : "gateways"} are installed, but have decided no call`,
    fix: `${NEXT_STEPS[client]}; then let it use a tool`,
  };
  const working = fired ? "enforcing" : "never seen firing";
  const status = gaps.length > 0 ? "not covered" : observing.length > 0 ? "observing" : working;
  return {
    client,
    status,
    lastFired: fired?.toISOString(),
    findings: [...gaps, ...observing, ...(gaps.length > 0 || fired ? [] : [unseen])],
    sandbox: policy && setup.hooks && sandboxCheckup(setup, policy, await trial(setup.hooks.policy)),
    reachesApprove: [...waysToState(client, servers, machine), ...waysToRun(client, policies, status === "enforcing")],
  };
};
