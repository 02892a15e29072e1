import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { currentPolicy } from "../../src/doors/hooks/checked-policy.ts";
import { sluicegate } from "../support/cli.ts";
import { project } from "../support/coding.ts";
import { cleanEnv, folder, repo } from "../support/files.ts";
import { hookOf, LEAK, PAGE, ran, seeded, setUp, UPLOAD } from "./stress/support.ts";

const PAGE_BYTES = 4096;
const { policy } = setUp([{ tool: "save", uses: 1 }]);
const node = (...args) => spawnSync(process.execPath, args, { env: cleanEnv(), encoding: "utf8", timeout: 120_000 });
const script = (name, ...args) => node(repo(`test/integration/stress/${name}.js`), policy, ...args);

const copyOf = (home) => {
  const copy = folder();
  cpSync(home, copy, { recursive: true });
  return copy;
};
const inJournal = folder();
const token = script("history", inJournal).stdout;
const settled = copyOf(inJournal);
const checkpoint =
  'new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]).exec("PRAGMA wal_checkpoint(TRUNCATE)")';
execFileSync(process.execPath, ["-e", checkpoint, join(settled, "sluicegate.db")], { cwd: repo("") });

/** In another process, which must outlive them all. */
const probe = (homes) => {
  const { status, stdout, stderr } = script("probe", token, ...homes);
  expect({ status, stderr: status === 0 ? "" : stderr }).toEqual({ status: 0, stderr: "" });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
};

const flipped = (bytes, at, bit) => {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1 << bit;
  return copy;
};
const placesOf = (bytes, text) => [...bytes.toString("latin1").matchAll(text)].map(({ index }) => index);
const pagesOf = (bytes) => Array.from({ length: Math.ceil(bytes.length / PAGE_BYTES) }, (_, page) => page * PAGE_BYTES);
const some = (count, make) => Array.from({ length: count }, make);

/** Each gives damaged copies of a file's bytes. */
const DAMAGE = {
  "flipped bits": (bytes, random) => {
    const used = [...bytes.keys()].filter((at) => bytes[at] !== 0);
    return some(100, () => flipped(bytes, used[random(used.length)], random(8)));
  },
  "flipped bits where labels and counts are": (bytes, random) =>
    placesOf(bytes, /state\{|store\/|spent\/|revoked\/|"secret":\{|"sources":\[\{/g)
      .slice(0, 60)
      .flatMap((at) => some(3, () => flipped(bytes, at - 28 + random(60), random(8)))),
  "flipped bits in the heads of pages": (bytes, random) =>
    pagesOf(bytes).flatMap((at) => [0, 4, 8, 9, 11, 13].map((offset) => flipped(bytes, at + offset, random(3)))),
  "zeroed pages": (bytes, random) =>
    some(25, () => {
      const at = pagesOf(bytes)[random(pagesOf(bytes).length)];
      return Buffer.from(bytes).fill(0, at, Math.min(at + PAGE_BYTES, bytes.length));
    }),
  truncation: (bytes, random) =>
    [0, bytes.length - 1, ...some(20, () => random(bytes.length))].map((length) => bytes.subarray(0, length)),
};

describe("a damaged store allows nothing that the whole one refuses", () => {
  test("the whole one refuses all, and an empty one does not", () => {
    const refused = some(5, () => "refused");
    expect(probe([copyOf(inJournal), copyOf(settled), folder()])).toEqual([
      refused,
      refused,
      ["allowed", "allowed", "allowed", "allowed", "refused"],
    ]);
  });

  test.each([
    ...Object.keys(DAMAGE).map((kind) => ["sluicegate.db", kind]),
    ...["flipped bits", "zeroed pages", "truncation"].flatMap((kind) => [
      ["sluicegate.db-wal", kind],
      ["key", kind],
    ]),
  ])("%s with %s", (name, kind) => {
    const source = name === "sluicegate.db" ? settled : inJournal;
    const homes = DAMAGE[kind](readFileSync(join(source, name)), seeded(4)).map((bytes) => {
      const home = copyOf(source);
      writeFileSync(join(home, name), bytes);
      return home;
    });
    expect([...new Set(probe(homes).flat())].filter((end) => end !== "refused")).toEqual(["stopped"]);
    for (const home of homes) rmSync(home, { recursive: true });
  });

  test.each(["sluicegate.db", "sluicegate.db-wal", "key"])("nor does one without %s", (name) => {
    const home = copyOf(inJournal);
    rmSync(join(home, name));
    expect(probe([home])).toEqual([["stopped"]]);
  });
});

test("damage to the files that hold no record stops nothing", () => {
  const homes = ["sluicegate.db-mark", "sluicegate.db-shm"].map((name) => {
    const home = copyOf(inJournal);
    writeFileSync(join(home, name), flipped(readFileSync(join(home, name)), 3, 0));
    return home;
  });
  expect(new Set(probe(homes).flat())).toEqual(new Set(["refused"]));
});

test("a store that has lost its last entries opens once a person has done as the message says", () => {
  const home = copyOf(inJournal);
  const journal = readFileSync(join(home, "sluicegate.db-wal"));
  writeFileSync(join(home, "sluicegate.db-wal"), journal.subarray(0, -1));
  const verify = () => sluicegate(["log", "--verify"], { env: { SLUICEGATE_HOME: home } });
  expect(verify()).toMatchObject({ status: 2, stderr: expect.stringContaining("delete sluicegate.db-mark") });
  rmSync(join(home, "sluicegate.db-mark"));
  expect(verify().status).toBe(0);
});

test.each(["sluicegate.db", "sluicegate.db-wal", "sluicegate.db-shm", ""])(
  "a running gateway makes no call once state/%s is deleted",
  async (name) => {
    const { start, reached } = setUp();
    const client = await start("running");
    expect(ran(await client.call("read"))).toBe(true);
    rmSync(join(process.env.SLUICEGATE_HOME, name), { recursive: true });
    await sleep(20);
    const results = [await client.call("read"), await client.call("mail", LEAK)];
    expect(results.map(ran)).toEqual([false, false]);
    expect(JSON.stringify(results) + client.stderr).toMatch(/deleted or replaced.*start them again/s);
    expect(reached()).toHaveLength(1);
  },
);

test("a hook denies when its store is damaged, and says what to do", async () => {
  const hook = hookOf(project(), "session");
  await hook.start();
  await hook.before(...PAGE);
  await hook.after(...PAGE);
  for (const name of ["sluicegate.db", "sluicegate.db-wal"]) writeFileSync(join(process.env.SLUICEGATE_HOME, name), "");
  expect(await hook.before(...UPLOAD)).toMatchObject({ verdict: "deny", said: expect.stringMatching(/help: /) });
});

test("no damage to the hook's copy of a policy changes the policy", () => {
  const state = folder();
  const whole = currentPolicy(policy, state);
  const copy = join(state, "hooks", readdirSync(join(state, "hooks"))[0]);
  const bytes = readFileSync(copy);
  for (const at of bytes.keys()) {
    writeFileSync(copy, flipped(bytes, at, 1));
    expect(currentPolicy(policy, state)).toEqual(whole);
  }
});
