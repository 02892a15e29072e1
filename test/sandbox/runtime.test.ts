import { mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { CLI } from "../support/cli.ts";
import { repo } from "../support/files.ts";
import { CANARY, launcher, put, sandboxTest, succeeded, trying, workspace } from "./support.ts";

// What the sandbox runtime would allow if left to itself.

const RUNTIME = "@anthropic-ai/sandbox-runtime";
const RUN = [process.execPath, CLI, "run", "--"];

/** Words that start a command with a `/tmp` of its own, so that a test can fill places whose names are fixed. */
const withOwnTmp = ({ home }, ...mounts) => [
  ..."bwrap --dev-bind / / --tmpfs /tmp".split(" "),
  ...[repo(""), home].flatMap((path) => ["--bind", path, path]),
  ...["--setenv", "SLUICEGATE_HOME", join(home, "state")],
  ...mounts,
];

test("one source file imports the runtime, and only by its public name", () => {
  const imports = readdirSync(repo("src"), { recursive: true })
    .filter((name) => /\.c?ts$/.test(name))
    .flatMap((name) =>
      [...readFileSync(repo(`src/${name}`), "utf8").matchAll(new RegExp(`"(${RUNTIME}[^"]*)"`, "g"))].map(
        ([, specifier]) => `${name} ${specifier}`,
      ),
    );
  expect(new Set(imports)).toEqual(new Set([`${join("doors/sandbox/process/runtime.ts")} ${RUNTIME}`]));
});

sandboxTest("a user namespace can be made outside, and not inside", async () => {
  const { bare, inside } = workspace();
  const attempts = { unshare: "unshare --user true", clone: "bwrap --unshare-user --ro-bind / / true" };
  expect(succeeded(await inside(trying(attempts)))).toEqual([]);
  expect(succeeded(await bare(trying(attempts)))).toEqual(Object.keys(attempts));
});

sandboxTest("the runtime's shared folders are neither read nor written", async () => {
  const place = workspace({ sandbox: { read: ["~/.npm", "~/.claude"] } });
  const notes = ["shared", ".npm/_logs", ".claude/debug"].map((name) => put(join(place.home, name, "note"), CANARY));
  const around = withOwnTmp(place, "--bind", join(place.home, "shared"), "/tmp/claude");
  const folders = ["/tmp/claude", "~/.npm/_logs", "~/.claude/debug"];
  const script = trying(
    Object.fromEntries(folders.map((path) => [path, `echo more >> ${path}/note; grep ${CANARY} ${path}/note`])),
  );
  const contents = () => new Set(notes.map((path) => readFileSync(path, "utf8")));
  expect([succeeded(await place.bare([...around, ...RUN, ...script])), contents()]).toEqual([[], new Set([CANARY])]);
  expect(succeeded(await place.bare([...around, ...script]))).toEqual(folders);
  expect(contents()).toEqual(new Set([`${CANARY}more\n`]));
});

sandboxTest("a shared folder is writable if the policy lists all of it, and a part of it is refused", async () => {
  const touching = (path) => {
    const { home, inside } = workspace({ sandbox: { write: [path] } });
    mkdirSync(join(home, ".npm/_logs/part"), { recursive: true });
    const made = () => readdirSync(join(home, ".npm/_logs/part"));
    return inside(["sh", "-c", "touch ~/.npm/_logs/part/new"]).then(({ status }) => [status, made()]);
  };
  expect(await touching("~/.npm/_logs")).toEqual([0, ["new"]]);
  expect(await touching("~/.npm/_logs/part")).toEqual([2, []]);
});

sandboxTest("a path that looks like a pattern means itself", async () => {
  const { home } = workspace();
  const root = join(home, "[w]ork*");
  put(join(root, "sluicegate.yaml"), { version: 1, sandbox: { read: ["~/note[s]"], hide: ["[p]ay"] } });
  for (const name of ["note[s]/a", "notes/a", "[w]ork*/[p]ay/a", "[w]ork*/pay/a", "[w]ork*/[id]/.envrc"])
    put(join(home, name), "x");
  const { bare, inside } = launcher({ home, root });
  const allowed = { write: "touch new", read: 'grep x ~/"note[s]/a"', unlisted: "grep x pay/a" };
  const refused = {
    hidden: 'grep x "[p]ay/a"',
    readOnly: 'echo y >> "[id]/.envrc"',
    alike: "grep x ~/notes/a",
    neighbour: "cat ~/work/sluicegate.yaml",
  };
  const attempts = { ...allowed, ...refused };
  expect(succeeded(await inside(trying(attempts)))).toEqual(Object.keys(allowed));
  expect(readdirSync(root)).toContain("new");
  expect(succeeded(await bare(trying(attempts)))).toEqual(Object.keys(attempts));
});

sandboxTest("the kernel's keys, io_uring and other kinds of socket are out of reach", async () => {
  const { bare, inside } = workspace();
  const [keyctl, socket] = { x64: [250, 41], arm64: [219, 198] }[process.arch];
  // Each call has arguments that the kernel refuses, so its error shows whether it got there.
  const calls = { keyctl: `${keyctl}, 9999`, io_uring: "425, 0, 0", socket: `${socket}, 9999, 1, 0` };
  const script = Object.values(calls).map((args) => `libc.syscall(${args}); print(errno.errorcode[get_errno()])`);
  const python = ["/usr/bin/python3", "-c", ["import errno; from ctypes import *; libc = CDLL(None, use_errno=True)", ...script].join("\n")];
  expect((await inside(python)).stdout).toBe("ENOSYS\nENOSYS\nEPERM\n");
  expect((await bare(python)).stdout).toMatch(/EAFNOSUPPORT\n$/);
});

sandboxTest("outside, `run` listens on no port", async () => {
  const run = workspace().inside(["sh", "-c", "echo up; read go"], null);
  await vi.waitUntil(() => run.output.stdout.includes("up"), { timeout: 15_000 });
  const own = `/proc/${run.child.pid}`;
  const open = readdirSync(`${own}/fd`).map((name) => readlinkSync(`${own}/fd/${name}`));
  const listening = (sockets) =>
    sockets.split("\n").map((line) => line.trim().split(/\s+/)).filter((fields) => fields[3] === "0A");
  expect(listening(readFileSync(`${own}/net/tcp`, "utf8")).filter((fields) => open.includes(`socket:[${fields[9]}]`))).toEqual([]);
  run.child.stdin.end("\n");
  expect(await run).toMatchObject({ status: 0 });
});
