import type { RecordedCall } from "../transcripts/transcript.ts";
import { operandsOf, type Run, type Script, valuesOf } from "./commands.ts";
import { LOOPBACK, SOCKET_CLIENT } from "./host-needs.ts";
import { broken, type Stop } from "./stop.ts";

const NOT_OURS = "a command needs a process or port that the conversation did not start";
const LOOKS_AT_PROCESSES = /^(?:ps|pgrep|pidof|lsof|fuser|netstat|ss|top|kill|pkill|killall)$/;
const STILL_RUNS = /running in (?:the )?background|Process running with session/i;
const NOTHING_LISTENED = /Connection refused|Failed to connect|Couldn't connect|^Exit code 7$/m;
const LOCAL_ADDRESS = /(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d{2,5})\b/g;
const WEB_CLIENT = /^(?:curl|wget|https?|xh)$/;
/** Enough to hold a server's first lines. */
const REMEMBERED_OUTPUT = 4000;

const portsOf = ({ program, args }: Run): string[] => {
  const line = args.join(" ");
  const inAddresses = [...line.matchAll(LOCAL_ADDRESS)].map(([, port = ""]) => port);
  if (WEB_CLIENT.test(program)) return inAddresses;
  if (program === "lsof" || program === "fuser") return line.match(/(?<=:)\d+|\d+(?=\/tcp)/g) ?? [];
  if (!SOCKET_CLIENT.test(program)) return [];
  // With no port, the program's name stands for the one that it uses.
  return [
    ...inAddresses,
    ...valuesOf(args, "-p", "--port"),
    ...operandsOf(args).filter((word) => /^\d+$/.test(word)),
    program,
  ].slice(0, 1);
};

const isRemote = ({ program, args }: Run): boolean =>
  SOCKET_CLIENT.test(program) &&
  [
    ...valuesOf(args, "-h", "--host"),
    ...operandsOf(args).flatMap((word) => /^(?:\w+:\/\/(?:.*@)?)?([\w-]+(?:\.[\w-]+){2,})/.exec(word)?.[1] ?? []),
  ].some((host) => !LOOPBACK.test(host));

/** A conversation's sandbox has its own processes and its own loopback. This follows what may be in them. */
export class Processes {
  #hasStartedOne = false;
  /** The numbers that were seen since a job was started. A server says which port it has. */
  readonly #mentioned = new Set<string>();
  /** Ports and process ids that were there before the conversation could have made them. */
  readonly #others = new Set<string>();

  /** Give it every call in turn, with its script if it is a command. */
  stopsAt({ input, output }: RecordedCall, script?: Script): Stop[] {
    const starts =
      script !== undefined &&
      (script.startsBackgroundJob || input.run_in_background === true || STILL_RUNS.test(output));
    this.#hasStartedOne ||= starts;
    if (starts) this.#mention(String(input.command));
    const stops = (script?.runs ?? []).flatMap((run) => this.#stopsOf(run, output));
    if (this.#hasStartedOne && stops.length === 0) this.#mention(output.slice(0, REMEMBERED_OUTPUT));
    return stops;
  }

  #mention(text: string): void {
    for (const [number] of text.matchAll(/\b\d{4,5}\b/g)) this.#mentioned.add(number);
  }

  #stopsOf(run: Run, output: string): Stop[] {
    if (isRemote(run)) return [broken("a command needs a network other than the web", run.program)];
    const looks = LOOKS_AT_PROCESSES.test(run.program);
    const signals = run.program.includes("kill");
    // It found nothing then, and would find nothing in the sandbox.
    if (looks ? !signals && output.trim() === "" : NOTHING_LISTENED.test(output)) return [];
    const ports = portsOf(run).filter((port) => this.#others.has(port) || !this.#mentioned.has(port));
    const ids = signals ? run.args.filter((word) => this.#others.has(word)) : [];
    if (ports.length + ids.length === 0 && (!looks || this.#hasStartedOne)) return [];
    if (looks) for (const [id] of output.matchAll(/\b\d{3,7}\b/g)) if (!this.#mentioned.has(id)) this.#others.add(id);
    if (!this.#hasStartedOne) for (const port of ports) this.#others.add(port);
    return [broken(NOT_OURS, [run.program, ...ports.filter((port) => port !== run.program)].join(" "))];
  }
}
