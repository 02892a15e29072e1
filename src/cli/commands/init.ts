import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { printable, printableLines } from "../../base/printable.ts";
import { resolveBySystem } from "../../doors/egress/addresses.ts";
import { thisMachine } from "../../guard/workspace/client-files.ts";
import { within } from "../../guard/workspace/real-place.ts";
import { isOpenToAll } from "../../install/open-hosts.ts";
import { withAddresses } from "../../install/registries/addresses.ts";
import { hasSandbox } from "../../install/sandbox-trial.ts";
import { type Project, starterPolicy } from "../../install/starter-policy.ts";
import { projectFrom, surveyProject } from "../../install/survey-project.ts";
import { hasScheme, parseUrl } from "../../kernel/kinds.ts";
import { AS_JSON, type Flags, POLICY } from "../options.ts";
import { confirm, type ExitCode, prompt, report, requireTerminal } from "../terminal.ts";

export const examples = ["", "--yes --private-remote --hosts https://docs.example.com"];
export const options = {
  ...POLICY,
  "--yes": "ask nothing, and take the safe answer to whatever no option answers",
  "--private-remote": "the git remote is private, so it may see the project",
  "--hosts <origins...>": "docs hosts and dev servers that the agent may fetch from",
  "--accept-unsandboxed": "let tests and builds run with no sandbox, and no question",
  ...AS_JSON,
};

const originOf = (text: string): string => {
  const url = parseUrl(!hasScheme(text) && /^(?:localhost|127\.0\.0\.1):/.test(text) ? `http://${text}` : text);
  const refuse = (problem: string, help: string): never => {
    throw new SluicegateError("input/invalid", `"${printable(text)}" ${problem}`, help);
  };
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname !== "/" || url.host.includes("*"))
    return refuse("is not a host", "give one such as docs.example.com or localhost:3000, with no path");
  if (isOpenToAll(url.hostname))
    return refuse(
      "is a host where anyone can receive data",
      "leave it out; the agent can still open a link that you type",
    );
  return url.origin;
};

const describe = async (workspace: string, flags: Flags<typeof options>): Promise<Project> => {
  const ask = async (given: boolean | undefined, question: string): Promise<boolean> =>
    given ?? (!flags.yes && (await confirm(question)));
  const found = surveyProject(workspace, { ...thisMachine(), cwd: workspace });
  const question = `Is ${printable(found.repository ?? "")} private, so that the agent may push and post there unasked?`;
  const privateRemote = found.repository !== undefined && (await ask(flags.privateRemote, question));
  const typed =
    flags.hosts || flags.yes ? "" : await prompt("Which docs hosts and dev servers may it fetch from? [none] ");
  const hosts = [...new Set((flags.hosts ?? typed.match(/[^\s,]+/g) ?? []).map(originOf))];
  const acceptUnsandboxed = await ask(
    flags.acceptUnsandboxed ?? (flags.yes || hasSandbox() ? false : undefined),
    "The sandbox cannot work on this machine, so a hijacked agent can edit a test and run any code through it.\nLet tests and builds run unasked all the same?",
  );
  const downloads = await withAddresses(found.downloads ?? [], resolveBySystem);
  return projectFrom(workspace, { ...found, downloads }, { privateRemote, hosts, acceptUnsandboxed });
};

export const action = async (flags: Flags<typeof options>): Promise<ExitCode> => {
  const file = resolve(flags.policy);
  if (existsSync(file))
    throw new SluicegateError("policy/file-exists", `${flags.policy} already exists`, "edit it, or move it away first");
  const workspace = realpathSync(dirname(file));
  if (within(workspace, realpathSync(homedir())))
    throw new SluicegateError(
      "input/unsafe-setup",
      "this folder holds your home folder, which is too much to grant",
      "run it in a project's folder",
    );
  if (!flags.yes)
    requireTerminal(
      "sluicegate init",
      "pass --yes, and answer with --private-remote, --hosts and --accept-unsandboxed",
    );
  const project = await describe(workspace, flags);
  const text = starterPolicy(project);
  writeAtomically(file, text);
  return report(flags, { policy: file, ...project }, [
    printableLines(text),
    `Wrote ${printable(flags.policy)}. Commit it. Next: \`sluicegate install\`, and then \`sluicegate audit\`.`,
  ]);
};
