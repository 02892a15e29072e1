import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Readable } from "node:stream";
import { SluicegateError } from "../../../base/errors.ts";
import { printable } from "../../../base/printable.ts";
import type { Programs, RunOptions } from "../programs.ts";
import type { GitRequest, GitService, SshAddress } from "./address.ts";
import { FLUSH, packet, packetsIn } from "./packets.ts";
import type { Remote } from "./remote.ts";

const COMPLAINT_LENGTH = 300;

export interface Bridged {
  readonly git: GitRequest;
  /** The client's `Git-Protocol` header. */
  readonly protocol?: string | undefined;
  readonly body?: Readable | undefined;
  readonly signal: AbortSignal;
}

export const isBridged = (remote: Remote | undefined): remote is Remote => Boolean(remote?.ssh ?? remote?.folder);

const startSsh = async (
  programs: Programs,
  { user, host, port, path }: SshAddress,
  service: GitService,
  options: RunOptions,
): Promise<ChildProcessWithoutNullStreams> => {
  const args = [
    ...["-o", "BatchMode=yes", "-o", "SendEnv=GIT_PROTOCOL", ...(port ? ["-p", port] : [])],
    ...[user ? `${user}@${host}` : host, `${service} '${path}'`],
  ];
  const { GIT_SSH_COMMAND: given, GIT_SSH: program = "ssh" } = programs.env;
  const line = given ?? (await programs.output("git", ["config", "core.sshCommand"]))?.trim();
  return line
    ? programs.start("sh", ["-c", `${line} "$@"`, "ssh", ...args], options)
    : programs.start(program, args, options);
};

/**
 * Serves one request of git's HTTP protocol from a repository that is reached by ssh, or is on this machine. There, each
 * session begins with the list of refs. Over HTTP that is a request of its own, and every later one stands alone.
 */
export const bridge = async (programs: Programs, remote: Remote, request: Bridged): Promise<Readable> => {
  const { git, protocol, body, signal } = request;
  const options = { env: protocol === "version=2" ? { GIT_PROTOCOL: protocol } : {}, signal };
  const child = remote.ssh
    ? await startSsh(programs, remote.ssh, git.service, options)
    : programs.start("git", [git.service.slice("git-".length), remote.folder ?? ""], options);
  let complaint = "";
  child.stderr.on("data", (chunk) => {
    complaint = (complaint + chunk).slice(-COMPLAINT_LENGTH);
  });
  const closed = new Promise((resolve) => child.once("close", resolve));
  let refs = Buffer.alloc(0);
  for await (const chunk of child.stdout.iterator({ destroyOnReturn: false })) {
    refs = Buffer.concat([refs, chunk]);
    if (refs.subarray(-FLUSH.length).toString() !== FLUSH || packetsIn(refs) === undefined) continue;
    if (body && !git.lists) {
      body.on("error", () => child.kill()).pipe(child.stdin);
      return child.stdout;
    }
    child.stdin.end(FLUSH);
    child.stdout.on("data", () => undefined);
    return Readable.from([Buffer.from(packet(`# service=${git.service}\n`) + FLUSH), refs], { objectMode: false });
  }
  await closed;
  throw new SluicegateError(
    "server/unreachable",
    `Sluicegate could not reach the repository: ${printable(complaint.trim().replace(/\s+/g, " ")) || "git or ssh did not start"}`,
    "check that `git fetch` works outside the sandbox, with no prompt",
  );
};
