import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Writable } from "node:stream";
import { printable } from "../../../base/printable.ts";
import { credentialsIn, redactorFor } from "../../../guard/secrets/credentials.ts";
import { realPlaces } from "../../../guard/workspace/real-place.ts";
import type { Enclosure, Running } from "../enclosure.ts";
import { holds } from "../files/layout.ts";
import { othersWith, registerOf } from "../files/placeholders.ts";
import type { ProjectFiles } from "../files/project-files.ts";
import { asBytes, statsOf } from "../files/survey.ts";
import { endingIn } from "../process/ending.ts";
import { type Ending, type Frames, framesIn, type Launch, sendFrame } from "../process/protocol.ts";
import type { Maker } from "../watch.ts";
import { commandIn, snapshotOf } from "./claude-script.ts";
import { explain, explainKeptApart, filesInHome } from "./explanations.ts";
import type { Notices } from "./notices.ts";
import type { Join } from "./requests.ts";
import { headOf, StaleFiles } from "./stale-files.ts";

/** A command that takes longer may be in the background, and a file that appears meanwhile may be the user's. */
const SHORT_MS = 30_000;
const OUTPUT_KEPT = 16_384;
const QUESTIONS_KEPT = 50;

const MARK = "commanding";

/** It exists while that process runs a command. */
const markOf = (project: string, pid: number): string => join(registerOf(project), `${MARK}-${pid}`);

export interface Job {
  readonly request: Join;
  readonly script: string;
  /** From the caller, and to it. */
  readonly frames: Frames;
  readonly output: Writable;
}

interface UnderWay {
  readonly output: Writable;
  readonly began: number;
  hasEnded: boolean;
}

/** An alias can hold a token, so commands get a copy of the snapshot without any. */
const withSafeSnapshot = ({ request, script }: Job, { scratch }: Enclosure): string => {
  const snapshot = request.script === undefined ? undefined : snapshotOf(script);
  if (snapshot === undefined || !existsSync(snapshot)) return script;
  const copy = join(scratch.shown, snapshot.replace(/[^\w.-]/g, "_").slice(-100));
  if (!existsSync(copy)) writeFileSync(copy, redactorFor(credentialsIn(request.env))(readFileSync(snapshot, "utf8")));
  return script.replace(snapshot, () => copy);
};

/** Passes frames both ways. Gives how the command ended, and the end of what it printed. */
const carry = async (job: Job, { sandbox, environment }: Running, script: string): Promise<[Ending, string]> => {
  const { request, frames, output } = job;
  const { shell, cwd, env, merged, reportFile } = request;
  const stdio = merged ? "merged" : "apart";
  const launch: Launch = { command: [shell, "-c", script], cwd, env: environment(env), stdio, reportFile };
  const stream = sandbox.request("/run", launch);
  void (async (): Promise<void> => {
    for await (const [kind, body] of frames)
      if (kind === "stdin" || kind === "signal") await sendFrame(stream, kind, body);
    stream.destroy();
  })();
  output.on("close", () => stream.destroy());
  void sendFrame(output, "ping");
  let printed = "";
  for await (const [kind, body] of framesIn(stream)) {
    if (kind === "message") {
      stream.destroy();
      return [endingIn(body), printed];
    }
    if (kind !== "stdout" && kind !== "stderr") continue;
    printed = (printed + body.subarray(-OUTPUT_KEPT).toString()).slice(-OUTPUT_KEPT);
    await sendFrame(output, kind, body);
  }
  return [{ signal: "SIGKILL" }, printed];
};

/** The commands of one conversation that a client is waiting for. */
export class Commands {
  readonly #notices: Notices;
  readonly #stale = new StaleFiles();
  readonly #underWay = new Set<UnderWay>();
  readonly #unanswered = new Map<string, readonly string[]>();

  constructor(notices: Notices) {
    this.#notices = notices;
  }

  get count(): number {
    return this.#underWay.size;
  }

  #short(): UnderWay[] {
    return [...this.#underWay].filter(({ began }) => performance.now() - began < SHORT_MS);
  }

  notify(line: string): void {
    const outputs = [...this.#underWay].map(({ output }) => output);
    this.#notices.tell(line, outputs, this.#short().length > 0);
  }

  maker(project: string): Maker {
    const short = this.#short();
    const isRecent = (pid: number): boolean =>
      Date.now() - (statsOf(asBytes(markOf(project, pid)))?.mtimeMs ?? 0) < SHORT_MS;
    // Another conversation claims what its command has made when that ends.
    if (short.length === 0) return othersWith(project, MARK).some(isRecent) ? "unknown" : "outsider";
    return short.some(({ hasEnded }) => hasEnded) ? "command" : "unknown";
  }

  /** The ids of the proxy's questions that this command last left waiting. */
  unansweredFor(command: string): readonly string[] {
    return this.#unanswered.get(command) ?? [];
  }

  /** The client starts its next command there, and may run git there too, outside the sandbox. */
  #withNextFolder(ending: Ending, { request, output }: Job, files: ProjectFiles): Ending {
    if (ending.report === undefined) return ending;
    const isWatched = (path: string): boolean =>
      [...files.writable, files.repository?.top ?? files.root].some((each) => holds(each, path));
    const [wanted, before] = [ending.report.trimEnd(), request.cwd].map((path) => realPlaces([path]).find(isWatched));
    const next = wanted ?? before ?? files.root;
    if (wanted === undefined && ending.report.trimEnd() !== request.cwd)
      this.#notices.tell(
        `a \`cd\` out of the workspace does not last: the next command starts in ${printable(next)}`,
        [output],
        true,
      );
    return { ...ending, report: `${next}\n` };
  }

  async run(job: Job, enclosure: Enclosure, enter: () => Promise<Running>): Promise<Ending> {
    const { request, output } = job;
    const { files, scratch, machine, egress } = enclosure;
    const waiting = async (): Promise<string[]> => (await egress.waiting()).map(({ id }) => id);
    const running = await enter();
    const underWay = { output, began: performance.now(), hasEnded: false };
    this.#underWay.add(underWay);
    writeFileSync(markOf(files.root, process.pid), "");
    try {
      const [askedBefore, inHomeBefore] = [await waiting(), new Set(filesInHome(scratch.home))];
      const command = request.script === undefined ? job.script : commandIn(job.script);
      const runsGit = /\b(?:git|gh)\b/.test(command);
      const head = runsGit ? headOf(files.repository) : undefined;
      const [ending, printed] = await carry(job, running, withSafeSnapshot(job, enclosure));
      underWay.hasEnded = true;
      await enclosure.leave();

      const asked = (await waiting()).filter(
        (id) => !askedBefore.includes(id) || this.unansweredFor(command).includes(id),
      );
      if (this.#unanswered.size >= QUESTIONS_KEPT) this.#unanswered.clear();
      if (asked.length > 0) this.#unanswered.set(command, asked);
      const made = filesInHome(scratch.home).flatMap((path) =>
        inHomeBefore.has(path) ? [] : relative(scratch.home, path),
      );
      const failed = !("code" in ending) || ending.code !== 0;
      const finished = {
        command,
        output: printed,
        failed,
        cwd: request.cwd,
        root: files.root,
        home: machine.home,
        layout: running.layout,
      };
      this.#notices.catchUp(output);
      for (const line of [
        ...explain(finished),
        ...explainKeptApart(made, command),
        ...(runsGit ? this.#stale.check(files.repository, head) : []),
      ])
        this.#notices.tell(line, [output], true);
      return this.#withNextFolder(ending, job, files);
    } finally {
      this.#underWay.delete(underWay);
      if (this.#short().length === 0) rmSync(markOf(files.root, process.pid), { force: true });
    }
  }
}
