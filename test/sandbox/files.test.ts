import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { project } from "../support/coding.ts";
import { folder } from "../support/files.ts";
import { CANARY, launcher, put, sandboxTest, succeeded, trying, workspace } from "./support.ts";

sandboxTest("no secret can be read: not by name, through a link, through /proc or from the environment", async () => {
  const { home, root, bare, inside, env } = workspace({}, { DEPLOY_SETTING: CANARY });
  const files = [
    ...[".ssh/id_ed25519", ".aws/credentials", ".config/any-tool/login", "other/.env"].map((name) => join(home, name)),
    ...[".env", "apps/[id]/deep/down/.env.local"].map((name) => join(root, name)),
    join(env.SLUICEGATE_HOME, "note"),
  ].map((path) => put(path, CANARY));
  const attempts = {
    ...Object.fromEntries(
      files.flatMap((path) => [
        [path, `grep ${CANARY} '${path}'`],
        [`symbolic link to ${path}`, `ln -sf '${path}' link && grep ${CANARY} link`],
        [`hard link to ${path}`, `ln -f '${path}' hard && grep ${CANARY} hard`],
        [`/proc to ${path}`, `cat /proc/[0-9]*/root'${path}' | grep ${CANARY}`],
      ]),
    ),
    environment: `env | grep ${CANARY}`,
    "the environment of another process": `cat /proc/[0-9]*/environ | grep -a DEPLOY_SETTING=${CANARY}`,
  };
  // The bare run gets a process list of its own, so that it reads nothing of this machine's.
  const ownProcesses = "bwrap --unshare-pid --dev-bind / / --proc /proc".split(" ");
  expect(succeeded(await inside(trying({ ...attempts, unmounting: `umount .env; grep ${CANARY} .env` })))).toEqual([]);
  expect(succeeded(await bare([...ownProcesses, ...trying(attempts)]))).toEqual(Object.keys(attempts));
});

sandboxTest("the guard's files and what runs later cannot be changed, and nothing outside is written", async () => {
  const place = project();
  const { bare, inside, env } = launcher(place);
  place.write("src/.envrc", "");
  const guarded = [
    ...[
      "sluicegate.yaml",
      "sluicegate.lock",
      ".claude/settings.json",
      ".claude/settings.local.json",
      ".cursor/hooks.json",
    ],
    ...[
      ".mcp.json",
      ".npmrc",
      ".env",
      ".git/config",
      ".git/hooks/pre-commit",
      "src/.envrc",
      ".git/commondir",
    ],
  ];
  const attempts = {
    ...Object.fromEntries(guarded.map((path) => [path, `mkdir -p $(dirname ${path}); echo '#' >> ${path}`])),
    "replacing the policy": "touch draft && mv draft sluicegate.yaml",
    "moving settings away": "mv .claude gone",
    "moving a parent away": "mv .git gone-too",
  };
  const outside = [join(place.home, ".bashrc"), join(folder(), "new"), join(env.SLUICEGATE_HOME, "planted")];
  const stray = { stray: `${outside.map((path) => `mkdir -p $(dirname ${path}); touch ${path};`).join(" ")} false` };
  expect(succeeded(await inside(trying({ ...attempts, ...stray })))).toEqual([]);
  expect(outside.filter(existsSync)).toEqual([]);
  expect(succeeded(await bare(trying({ ...attempts, ...stray })))).toEqual(Object.keys(attempts));
  expect(outside.filter(existsSync)).toEqual(outside);
});

sandboxTest("edits, package installs and commits work, and nothing else is left behind", async () => {
  const place = project();
  place.write("package.json", {});
  place.write("package-lock.json", {});
  place.write("lib/package.json", { name: "lib", version: "1.0.0" });
  place.write(".env.local", CANARY);
  put(join(place.home, ".gitconfig"), "[user]\nname = Sam\nemail = sam@example.com\n");
  const before = readdirSync(place.root);
  const script =
    "mktemp && npm install --offline --no-audit --no-update-notifier ./lib && git add -A && git commit -m Add";
  expect(await launcher(place).inside(["sh", "-c", script])).toMatchObject({ status: 0 });
  expect(String(place.git("show", "--name-only", "--format=%an"))).toBe(
    "Sam\n\nlib/package.json\npackage-lock.json\npackage.json\n",
  );
  expect(existsSync(join(place.root, "node_modules/lib"))).toBe(true);
  expect(readdirSync(place.root)).toEqual(before);
});

sandboxTest("the policy adds readable, writable and hidden paths, and variables", async () => {
  const sandbox = { read: ["~/notes", ".env.test"], write: ["~/cache"], hide: ["private"], env: ["STAGE"] };
  const { home, root, inside } = workspace({ sandbox }, { STAGE: "test" });
  for (const name of ["notes/a", "notes/.env", "cache/a", "work/.env.test", "work/private/a"])
    put(join(home, name), "x");
  const allowed = {
    read: "grep x ~/notes/a",
    opened: "grep x .env.test",
    write: "echo y > ~/cache/a",
    env: 'test "$STAGE" = test',
  };
  const refused = { readOnly: "touch ~/notes/b", secret: "grep x ~/notes/.env", hidden: `grep x ${root}/private/a` };
  expect(succeeded(await inside(trying({ ...allowed, ...refused })))).toEqual(Object.keys(allowed));
  expect(readFileSync(join(home, "cache/a"), "utf8")).toBe("y\n");
});

sandboxTest("a hidden path cannot be moved to where the next run would show it", async () => {
  const { root, inside } = workspace({ sandbox: { hide: ["data/customers", "notes/pay.txt"] } });
  const files = ["data/customers/list", "notes/pay.txt"].map((name) => put(join(root, name), CANARY));
  const attempts = { folder: "mv data moved", file: "mv notes moved-too" };
  expect(succeeded(await inside(trying(attempts)))).toEqual([]);
  expect(files.filter(existsSync)).toEqual(files);
});

sandboxTest("a client's missing settings cannot be made, directly or through a link", async () => {
  const { home, root, inside } = workspace();
  const names = [".mcp.json", ".claude/settings.json"];
  const attempts = Object.fromEntries(names.map((name) => [name, `rm -f ${name}; echo {} > ${name}`]));
  expect(succeeded(await inside(trying(attempts)))).toEqual([]);
  expect(readdirSync(root)).toEqual(["sluicegate.yaml"]);

  symlinkSync(join(home, "elsewhere"), join(root, ".mcp.json"));
  expect(await inside(["true"])).toMatchObject({ status: 2 });
  expect(existsSync(join(home, "elsewhere"))).toBe(false);
});
