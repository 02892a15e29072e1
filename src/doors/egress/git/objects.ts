import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { MINUTE_MS } from "../../../base/durations.ts";
import type { Programs } from "../programs.ts";
import { makeScratch, removeScratch } from "../scratch.ts";

const TIMEOUT_MS = 5 * MINUTE_MS;
const MAX_OBJECT_BYTES = 32 * 2 ** 20;
const MOST_TAGS = 10;
const NO_SETTINGS = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_NO_REPLACE_OBJECTS: "1" };

export interface Commit {
  readonly tree: string;
  readonly parents: readonly string[];
}

export interface TreeEntry {
  readonly name: string;
  readonly mode: string;
  readonly id: string;
}

/** An object that is needed is missing, or is not what its name says. */
export class Unreadable extends Error {}

export interface PushedPack {
  readonly pack: Readable | undefined;
  readonly hash: "sha1" | "sha256";
  /** Its objects fill the gaps in the pack. Nothing else of its repository is read. */
  readonly workspace: string;
  readonly signal: AbortSignal;
}

/**
 * The objects of one push. The sandbox can forge anything in its repository, so each object is checked against its
 * name. What passes is what the remote has under that name, however it got there.
 */
export class Objects {
  readonly #reader: ChildProcessWithoutNullStreams;
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #hash: PushedPack["hash"];
  readonly #trees = new Map<string, TreeEntry[]>();
  #unread: Buffer = Buffer.alloc(0);

  private constructor(reader: ChildProcessWithoutNullStreams, hash: PushedPack["hash"]) {
    this.#reader = reader;
    this.#chunks = reader.stdout[Symbol.asyncIterator]();
    this.#hash = hash;
    reader.stderr.resume();
  }

  /** Lends them to `use`, which must read one at a time. */
  static async of<T>(programs: Programs, pushed: PushedPack, use: (objects: Objects) => Promise<T>): Promise<T> {
    const { pack, hash, workspace, signal } = pushed;
    const folder = await makeScratch();
    const options = { env: { ...NO_SETTINGS, GIT_DIR: folder }, timeoutMs: TIMEOUT_MS, signal };
    let objects: Objects | undefined;
    try {
      await programs.output("git", ["init", "--bare", "--template=", `--object-format=${hash}`], options);
      const where = ["-C", workspace, "rev-parse", "--path-format=absolute", "--git-path", "objects"];
      await mkdir(join(folder, "objects", "info"), { recursive: true });
      await writeFile(join(folder, "objects", "info", "alternates"), (await programs.output("git", where)) ?? "");
      // If this fails, objects will be missing, and the push is then asked about.
      if (pack) await programs.output("git", ["index-pack", "--stdin", "--fix-thin"], { ...options, input: pack });
      objects = new Objects(programs.start("git", ["cat-file", "--batch"], options), hash);
      return await use(objects);
    } finally {
      if (objects) objects.#reader.kill();
      await removeScratch(folder);
    }
  }

  /** The commit with this name, or the one that a tag with it leads to. */
  async commit(id: string, tagsLeft = MOST_TAGS): Promise<Commit> {
    const { type, content } = await this.#read(id);
    const [, first = "", parents = ""] =
      /^(?:tree|object) ([\da-f]+)\n((?:parent [\da-f]+\n)*)/.exec(content.toString("latin1")) ?? [];
    if (type === "tag" && tagsLeft > 0) return this.commit(first, tagsLeft - 1);
    if (type !== "commit") throw new Unreadable();
    return { tree: first, parents: parents.match(/[\da-f]{40,}/g) ?? [] };
  }

  async tree(id: string): Promise<TreeEntry[]> {
    const known = this.#trees.get(id);
    if (known) return known;
    const { type, content } = await this.#read(id);
    if (type !== "tree") throw new Unreadable();
    const entries: TreeEntry[] = [];
    for (let at = 0; at < content.length; ) {
      const nameEnd = content.indexOf(0, at);
      const [, mode, name] = /^([0-7]+) ([^/]+)$/s.exec(content.toString("utf8", at, nameEnd)) ?? [];
      if (!mode || !name) throw new Unreadable();
      at = nameEnd + 1 + id.length / 2;
      entries.push({ name, mode, id: content.toString("hex", nameEnd + 1, at) });
    }
    this.#trees.set(id, entries);
    return entries;
  }

  async #read(id: string): Promise<{ type: string; content: Buffer }> {
    if (!/^(?:[\da-f]{40}|[\da-f]{64})$/.test(id)) throw new Unreadable();
    this.#reader.stdin.write(`${id}\n`);
    while (!this.#unread.includes("\n")) await this.#readMore();
    const [, type = "", digits] = (await this.#take(this.#unread.indexOf("\n") + 1)).toString().trim().split(" ");
    if (digits === undefined) throw new Unreadable();
    if (!(Number(digits) <= MAX_OBJECT_BYTES)) {
      this.#reader.kill();
      throw new Unreadable();
    }
    const content = (await this.#take(Number(digits) + 1)).subarray(0, -1);
    const name = createHash(this.#hash).update(`${type} ${content.length}\0`).update(content).digest("hex");
    if (name !== id) throw new Unreadable();
    return { type, content };
  }

  async #take(length: number): Promise<Buffer> {
    while (this.#unread.length < length) await this.#readMore();
    const taken = this.#unread.subarray(0, length);
    this.#unread = this.#unread.subarray(length);
    return taken;
  }

  async #readMore(): Promise<void> {
    const { done, value } = await this.#chunks.next();
    if (done) throw new Unreadable();
    this.#unread = Buffer.concat([this.#unread, value]);
  }
}

export const unlessUnreadable = <T>(reading: Promise<T>): Promise<T | undefined> =>
  reading.catch((error: unknown) => {
    if (error instanceof Unreadable) return undefined;
    throw error;
  });
