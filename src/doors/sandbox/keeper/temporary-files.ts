import { closeSync, constants, lstatSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { realPlace } from "../../../guard/workspace/real-place.ts";
import type { Running } from "../enclosure.ts";
import { holds, isVisible, type Layout } from "../files/layout.ts";
import { endingIn } from "../process/ending.ts";
import { framesIn, type Launch, sendFrame } from "../process/protocol.ts";
import { keepersFolder } from "./address.ts";

const MAX_BYTES = 10e6;
const GIVE_UP_MS = 5000;
const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW } = constants;

/** Copying is done inside, where a link that a command has left leads to nothing of the user's. */
const runScript = async (
  { sandbox }: Running,
  script: string,
  path: string,
  input: Buffer,
): Promise<Buffer | undefined> => {
  const launch: Launch = {
    command: ["/bin/sh", "-c", script, path],
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: "apart",
  };
  const stream = sandbox.request("/run", launch);
  const timer = setTimeout(() => stream.destroy(), GIVE_UP_MS);
  for (const part of [input, ""]) void sendFrame(stream, "stdin", part);
  const output: Buffer[] = [];
  let size = 0;
  try {
    for await (const [kind, body] of framesIn(stream)) {
      size += body.length;
      if (size > MAX_BYTES) return undefined;
      if (kind === "stdout") output.push(body);
      if (kind === "message")
        return Object.assign({ code: 1 }, endingIn(body)).code === 0 ? Buffer.concat(output) : undefined;
    }
    return undefined;
  } finally {
    clearTimeout(timer);
    stream.destroy();
  }
};

/** The sandbox has a `/tmp` of its own, and a client's file tools work on the machine's. This keeps their files in step. */
export class TemporaryFiles {
  /** With the time at which each had last changed when it was copied. */
  readonly #ours = new Map<string, number | undefined>();

  /** Only a file that did not exist before this conversation used it can be its own. */
  claim(path: string, layout: Layout): boolean {
    const isCandidate =
      holds("/tmp", path) && !holds(keepersFolder(), path) && realPlace(path) === path && !isVisible(layout, path);
    if (!isCandidate) return false;
    // Nor may it be put into a folder that something else has made, and may act on.
    const isFree = (each: string): boolean =>
      this.#ours.has(each) ||
      (!lstatSync(each, { throwIfNoEntry: false }) && (dirname(each) === "/tmp" || isFree(dirname(each))));
    if (!isFree(path)) return false;
    for (let each = path; !lstatSync(each, { throwIfNoEntry: false }); each = dirname(each))
      this.#ours.set(each, undefined);
    return true;
  }

  async copyOut(path: string, running: Running): Promise<void> {
    const bytes = await runScript(running, 'test -f "$0" && cat "$0"', path, Buffer.alloc(0));
    if (bytes === undefined) return;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const file = openSync(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0o600);
    writeFileSync(file, bytes);
    closeSync(file);
    this.#ours.set(path, lstatSync(path).ctimeMs);
  }

  /** Passes on what the client's tools have written since the last time. */
  async copyIn(running: Running): Promise<void> {
    for (const [path, copied] of this.#ours) {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (!stats?.isFile() || stats.ctimeMs === copied || stats.size > MAX_BYTES) continue;
      this.#ours.set(path, stats.ctimeMs);
      await runScript(running, 'mkdir -p "$(dirname "$0")" && cat > "$0"', path, readFileSync(path));
    }
  }
}
