import { resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { COMMAND } from "../../base/package.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { shellWord } from "../../base/text.ts";
import { noteFiring } from "../../doors/hooks/heartbeat.ts";
import { LivePolicy } from "../../doors/live-policy.ts";
import { ChildServer } from "../../doors/mcp/child.ts";
import { connectTo, launchOf } from "../../doors/mcp/connect.ts";
import { DEFAULT_MAX_MESSAGE_BYTES } from "../../doors/mcp/lines.ts";
import { serveLines, stdioGateway } from "../../doors/mcp/stdio.ts";
import type { Connect } from "../../doors/mcp/upstream.ts";
import { withSandboxContracts } from "../../doors/sandbox/contract.ts";
import type { Conversation } from "../../guard/conversation.ts";
import { openGuard } from "../../guard/guard.ts";
import { chatModel, type Model } from "../../guard/models/model.ts";
import { exportTraces } from "../../guard/monitoring/export.ts";
import { withCatalog } from "../../guard/policy/catalog.ts";
import { followPin } from "../../guard/policy/lock.ts";
import { loadPolicy, type Policy } from "../../guard/policy/policy.ts";
import { CLIENTS, hasHooks } from "../../guard/workspace/client-files.ts";
import { isTrusted } from "../../kernel/label.ts";
import { type Flags, type Options, POLICY, REMOTE_SERVER } from "../options.ts";
import { EXIT, type ExitCode, warn } from "../terminal.ts";

export const examples = ["--policy sluicegate.yaml -- node server.js", "--url https://notes.example.com/mcp"];
export const options = {
  "[command...]": { help: "the server's command, after --", passThrough: true },
  ...POLICY,
  ...REMOTE_SERVER,
  "--conversation <name>": "be one conversation with the gateways of this name, apart from the project's others",
  "--whole-context": "the model sees nothing but the user's words and what passes a gateway",
  "--sandbox": "start the server in the sandbox, and give its `execute` tools the contract that holds there",
  "--handles": "hide the untrusted parts of results from the model, behind handles",
  "--plans": "offer a run_plan tool, whose programs are tracked value by value",
  "--quarantined-url <url>": "an OpenAI-compatible address for the model that reads hidden text",
  "--quarantined-model <name>": "that model's name; a key goes in SLUICEGATE_QUARANTINED_KEY",
  "--max-message-mb <n>": { help: "refuse larger messages (default: 10)", max: 400 },
} satisfies Options;

const RESET_POLL_MS = 1000;
const KEY_VARIABLE = "SLUICEGATE_QUARANTINED_KEY";

const quarantinedModelFor = ({ quarantinedUrl, quarantinedModel }: Flags<typeof options>): Model | undefined => {
  const key = process.env[KEY_VARIABLE];
  // The server inherits this environment, and the key is not for it.
  delete process.env[KEY_VARIABLE];
  if (quarantinedUrl && quarantinedModel) return chatModel(quarantinedUrl, quarantinedModel, key);
  if (quarantinedUrl || quarantinedModel)
    throw new SluicegateError("input/bad-option", "--quarantined-url and --quarantined-model go together", "give both");
  return undefined;
};

/** `install` names the conversation after the client, and `doctor` wants to know that it has had a call. */
const heartbeatFor = (conversation: string | undefined, project: string): (() => void) => {
  let client = CLIENTS.find((each) => each === conversation && !hasHooks(each));
  return (): void => {
    if (client) noteFiring(stateFolder(), client, project);
    client = undefined;
  };
};

/** `run` shares the conversation, so it has our whole environment. It passes little of that on. */
const inSandbox = (
  command: readonly string[],
  policy: string,
  conversation: string,
  version: () => string,
): Connect => {
  const args = ["run", "--policy", resolve(policy), `--conversation=${conversation}`, "--", ...command];
  return (limits) =>
    new ChildServer({ command: [process.execPath, COMMAND, ...args], env: process.env, version }, limits);
};

/** `install` names a conversation after its client. That is no wish to be apart from a gateway added by hand. */
const nameApart = ({ conversation }: Flags<typeof options>): string | undefined =>
  CLIENTS.some((client) => client === conversation) ? undefined : conversation;

const resetCommandFor = (policy: string, conversation: string | undefined): string =>
  ["sluicegate", "reset", "--policy", resolve(policy), ...(conversation ? ["--conversation", conversation] : [])]
    .map(shellWord)
    .join(" ");

export const action = async (command: string[], flags: Flags<typeof options>): Promise<ExitCode> => {
  const launch = launchOf(command, flags.url);
  if (flags.sandbox && "url" in launch)
    throw new SluicegateError("input/bad-option", "a remote server cannot run in the sandbox", "leave out --sandbox");
  const policy = new LivePolicy(loadPolicy(flags.policy), warn);
  const policyVersion = (): string => policy.version();
  const adapt = (given: Policy): Policy =>
    flags.sandbox ? withSandboxContracts(withCatalog(given, launch)) : withCatalog(given, launch);
  const quarantined = quarantinedModelFor(flags);
  const direct = connectTo(launch, flags.headerFrom);
  const traces = await exportTraces();
  const opened = await openGuard(policy.current(), { observers: traces ? [traces.observer] : [] });
  const guard = opened.following(() => policy.current(), adapt);
  try {
    // A sandboxed server can read and be steered by the whole workspace, from before its first call.
    const wholeContext = flags.wholeContext === true && !flags.sandbox;
    const pin = followPin(guard.policy.project, launch);
    const sharing = nameApart(flags) === undefined ? { startsClean: wholeContext && pin() !== undefined } : undefined;
    const conversation = await guard.conversation({ id: flags.conversation, wholeContext, sharing });
    // After a reset, even an idle gateway has to tell the others that the model sees its unpinned definitions.
    if (sharing && !pin()) setInterval(() => conversation.label().catch(() => undefined), RESET_POLL_MS).unref();
    const resetCommand = resetCommandFor(flags.policy, nameApart(flags));
    const earlier = await conversation.label();
    if (earlier.secret || (wholeContext && !isTrusted(earlier)))
      warn(
        `the model may still hold ${earlier.secret ? "a secret" : "untrusted text"} that it read earlier; once you have closed those chats, start afresh with: ${resetCommand}`,
      );
    const maxMessageBytes = flags.maxMessageMb ? flags.maxMessageMb * 1e6 : DEFAULT_MAX_MESSAGE_BYTES;
    const setup = {
      conversation,
      server: launch,
      connect: flags.sandbox ? inSandbox(command, flags.policy, conversation.id, policyVersion) : direct,
      pin,
      policyVersion,
      resetCommand,
      asksClient: true,
      onDecided: heartbeatFor(flags.conversation, guard.policy.project),
      join: (id: string): Promise<Conversation> => guard.conversation({ id }),
      maxMessageBytes,
      handles: flags.handles,
      plans: flags.plans,
      quarantined,
      warn,
    };
    const server = stdioGateway(setup, process.stdout);
    if (guard.policy.settings.mode === "observe") warn("the policy's mode is observe: calls are recorded, not stopped");
    if (!server.pinned)
      warn("this server is not pinned, so its definitions count as untrusted content; see `sluicegate pin`");
    if (flags.handles || flags.plans) {
      const missing = [!server.pinned && "is not pinned", !wholeContext && "has no --whole-context"].filter(Boolean);
      const state = missing.length > 0 ? `this server ${missing.join(" and ")}, so they will save none` : "both hold";
      warn(`handles and plans save prompts only with pinned definitions and the whole context in view; ${state}`);
    }
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(EXIT.fine));
    process.once("exit", () => server.stop());
    await serveLines(server, process.stdin, maxMessageBytes);
    return EXIT.fine;
  } finally {
    await guard.close();
    await traces?.close();
  }
};
