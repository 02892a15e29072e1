import { randomUUID } from "node:crypto";
import { OPEN_TOOL, openingsOf } from "../../doors/sandbox/openings.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { type RecordedCall, type Transcript, textOf } from "../transcripts/transcript.ts";
import { readScript, type Script } from "./commands.ts";
import { destinationsOf } from "./destinations.ts";
import { Exits } from "./exits.ts";
import { editedBy, stopFor } from "./hook-causes.ts";
import { RecordedHooks } from "./hooks.ts";
import { hostNeedsOf } from "./host-needs.ts";
import { changedBy, NEEDS_SECRET_FILE, Places } from "./places.ts";
import { Processes } from "./processes.ts";
import { type Destinations, requestsOf } from "./requests.ts";
import { broken, type Stop } from "./stop.ts";

export interface StoppedCall extends Stop {
  /** The call's place in its conversation, from 1. */
  readonly call: number;
}

export interface Forecast {
  readonly calls: number;
  /** One command can meet several exits, so a call may be here more than once. */
  readonly stops: readonly StoppedCall[];
}

/** What the forecast cannot know. */
export const BLIND_SPOTS = [
  "what a test, a script or a package does inside: the hosts that it calls, and the services, files and keys that it needs",
  "redirects to other hosts, and whether a repository is private",
  "how the files were then: it looks at them as they are now",
  "what the agent would have done after a no, or after a command failed",
];

/** Forecasts the stops in recorded conversations of one project. They share its stored labels. No recorded call is run. */
export class Forecaster {
  readonly #hooks: RecordedHooks;
  readonly #machine: Machine;
  readonly #sandboxed: boolean;
  readonly #destinations: Destinations;

  private constructor(hooks: RecordedHooks, machine: Machine, sandboxed: boolean) {
    const { policy } = hooks.guard;
    this.#hooks = hooks;
    this.#machine = machine;
    this.#sandboxed = sandboxed;
    this.#destinations = destinationsOf(policy, machine);
  }

  /** Without `sandboxed`, it is as on a machine where the sandbox does not work. */
  static async open(policy: Policy, machine: Machine, sandboxed: boolean): Promise<Forecaster> {
    const there = { ...machine, cwd: policy.project };
    return new Forecaster(await RecordedHooks.open(policy, there, sandboxed), there, sandboxed);
  }

  /** `afterCall` lets a caller bring the files up to date. */
  async forecast({ client, cwd, events }: Transcript, afterCall?: (call: RecordedCall) => void): Promise<Forecast> {
    const hooks = this.#hooks;
    const { guard } = hooks;
    const { home } = this.#machine;
    const session = { client, cwd, id: randomUUID() };
    await hooks.start(session);
    const conversation = await guard.conversation({ id: `${client}:${session.id}` });
    const exits = new Exits(guard, conversation);
    const [processes, visited] = [new Processes(), new Set<string>()];
    const stops: StoppedCall[] = [];
    let calls = 0;

    for (const event of events) {
      if (event.type === "prompt") {
        await hooks.prompt(session, event);
        continue;
      }
      const folder = event.cwd ?? cwd;
      const script = event.tool === "Bash" ? readScript(textOf(event.input.command), folder, home) : undefined;
      const runs = script?.runs ?? [];
      const requests = runs.flatMap((run) => requestsOf(run, this.#destinations));
      const changed = [...editedBy(event, folder), ...runs.flatMap(changedBy)];
      exits.noteChanged(changed);

      const wallsNow = async (): Promise<Stop[]> =>
        this.#sandboxed && script
          ? this.#wallsOf(new Places(guard.policy, this.#machine, await openingsOf(conversation.door)), script)
          : [];
      const ofProcesses = this.#sandboxed ? processes.stopsAt(event, script) : [];
      const walls = [...(await wallsNow()), ...ofProcesses];
      const asked = this.#sandboxed ? await exits.stopsAt(requests) : [];
      // In the sandbox the command would not have shown the secret.
      const isHidden = walls.some(({ cause }) => cause === NEEDS_SECRET_FILE);
      const stopped = await hooks.call(session, isHidden ? { ...event, output: "" } : event);
      const urls = [textOf(event.input.url), ...requests.map(({ url }) => url)].filter(Boolean);
      const scene = {
        policy: guard.policy,
        home,
        program: runs.find(({ program }) => program !== "cd")?.program,
        changed,
        urls,
        visited,
      };
      // A hook may put the proxy's question early.
      const isAskedOnce = asked.length > 0 && /\bcall (?:to )?egress\./.test(stopped?.text ?? "");
      // What a yes has opened is no wall any more, but the command may meet another.
      const left = stopped?.contract === OPEN_TOOL ? [...(await wallsNow()), ...ofProcesses].slice(0, 1) : [];
      const first = stopped && !isAskedOnce ? [stopFor(stopped, event, scene), ...left] : walls.slice(0, 1);
      calls++;
      stops.push(...[...first, ...asked].map((stop) => ({ ...stop, call: calls })));
      afterCall?.(event);
    }
    return { calls, stops };
  }

  close(): Promise<void> {
    return this.#hooks.guard.close();
  }

  #wallsOf(places: Places, script: Script): Stop[] {
    return [
      ...hostNeedsOf(script, this.#hooks.guard.policy.sandbox.env ?? []),
      ...script.runs.flatMap((run) => places.stopsAt(run)),
      ...(script.isUnderstood
        ? []
        : [broken("a command that the forecast cannot read", script.runs[0]?.program ?? "")]),
    ];
  }
}
