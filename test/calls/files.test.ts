import { linkSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { fileAt, isPath } from "../../src/guard/calls/files.ts";
import { Workspace } from "../../src/guard/workspace/workspace.ts";
import { untrusted } from "../../src/kernel/label.ts";
import { file, folder } from "../support/files.ts";
import { attempt, BOB, ME, TOOLS, taint } from "../support/office.ts";
import { opened } from "./support.ts";

const project = () => {
  const home = folder();
  const root = join(home, "shop");
  for (const name of ["rules.yaml", "id_rsa", "docs/guide.md", "docs/deep/page.md", "lib/pkg/.npmrc", "server.js"]) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    file(name, "", root);
  }
  const links = {
    policy: "rules.yaml",
    key: "id_rsa",
    "plain.txt": ".env",
    deep: "docs/deep",
    loop: "loop",
    "CLAUDE.md": "docs/guide.md",
    ci: ".github/ci.yml",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  linkSync(join(root, "rules.yaml"), join(root, "twin"));
  linkSync(join(root, "id_rsa"), join(root, "key-twin"));
  symlinkSync(".venv", join(root, ".venv"));
  const options = { root, policyFile: join(root, "rules.yaml"), stateFolder: join(home, "state") };
  return { home, root, workspace: new Workspace({ ...options, serverCommands: () => ["node", "server.js"] }) };
};

const factsOf = ({ part: _part, leadsTo: _leadsTo, throughLink, ...facts }) =>
  [...Object.keys(facts).filter((name) => facts[name]), ...(facts.runsLater && throughLink ? ["hidden"] : [])].join(
    " ",
  );

test.each([
  [{ kind: "path", argument: "a" }, "x", true],
  [{ kind: "path", argument: "a" }, "", false],
  [{ kind: "path", argument: "a" }, 5, false],
  ...["path", "paths", "filePath", "file_path", "filename", "source", "destination"].map((argument) => [
    { argument },
    "x",
    true,
  ]),
  ...["xpath", "pathway", "a"].map((argument) => [{ argument }, "file:///x", false]),
  [{ kind: "file", argument: "path", rule: { role: "content" } }, "x", true],
  [{ argument: "source", rule: { role: "content" } }, "x", false],
  [{ argument: "source", rule: { role: "target" } }, "x", true],
  ...["sources", "resource"].map((argument) => [{ argument }, "x", false]),
  [{ argument: "source" }, "https://a.test/AGENTS.md", false],
  [{ argument: "path" }, "https://a.test/../../rules.yaml", true],
  [{ argument: "path" }, "file:///x", true],
  [{ kind: "url", argument: "a" }, " FILE:///x", true],
  [{ argument: "uri" }, "file:///x", true],
  [{ argument: "uri" }, "https://a.test/?file:", false],
])("%j with %j is a path: %s", (part, value, expected) =>
  expect(isPath({ ...part, key: part.argument, value })).toBe(expected),
);

describe("on this machine", () => {
  const GUARDS = "guardsOwn runsLater";
  test.each([
    ["notes.md", "write", ""],
    ["docs/deep", "write", ""],
    ...[
      "rules.yaml",
      "RULES.YAML",
      "./a/../rules.yaml",
      " rules.yaml",
      "rules.yaml\0.txt",
      "%72ules.yaml",
      ".\\rules.yaml",
      "file://localhostROOT/rules.yaml?x",
      `${"./".repeat(3000)}rules.yaml`,
    ].map((path) => [path, "write", GUARDS]),
    ["policy", "write", `${GUARDS} hidden`],
    ["deep/../../rules.yaml", "write", `${GUARDS} hidden`],
    ["twin", "write", "guardsOwn"],
    ["rules.yaml", "read", ""],
    ["../state/key", "read", "guardsOwn"],
    [".", "write", "runsLater"],
    [".", "execute", ""],
    [".github/x", "execute", "runsLater"],
    [".claude", "write", GUARDS],
    ["shop/rules.yaml", "write", GUARDS],
    ["rules.yaml", "fetch", GUARDS],
    ["/dev/shm/x", "write", ""],
    ["/dev/users", "read", ""],
    ["/dev/fd/9", "write", "guardsOwn secret"],
    ["key-twin", "read", "secret"],
    [".", "irreversible", GUARDS],
    ["docs/deep", "irreversible", ""],
    ...[".github/x", "a/HEAD", "docs/guide.md", "docs", "lib", "server.js", "gateway.yaml"].map((path) => [
      path,
      "write",
      "runsLater",
    ]),
    ["ci", "write", "runsLater hidden"],
    ["id_rsa", "read", "secret"],
    ["key", "read", "secret"],
    ["~/.ssh/config", "read", "secret"],
    ["/proc/self/environ", "read", "secret"],
    ["lib/pkg/.npmrc", "read", ""],
    ["plain.txt", "read", "secret"],
    ["loop", "read", `${GUARDS} secret hidden`],
  ])("%j under a %s: %s", (path, effect, expected) => {
    const { root, workspace } = project();
    const value = path.replace("ROOT", root);
    const part = { value, normal: value, role: "target" };
    expect(factsOf(fileAt(part, { effect }, { workspace, folder: root }))).toBe(expected);
  });

  test("a relative path is tried from the tool's folder and from the project's", () => {
    const { home, workspace } = project();
    for (const value of ["shop/rules.yaml", "rules.yaml"])
      expect(fileAt({ value }, { effect: "write" }, { workspace, folder: home }).guardsOwn).toBe(true);
  });

  test.each([
    ["docs", false],
    ["docs/*.md", false],
    ["id_*", true],
    ["k*y", true],
    [".", true],
    ["..", true],
  ])("sending %s takes a secret out: %s", (value, expected) => {
    const { root, workspace } = project();
    const secretFor = (outgoing) => fileAt({ value }, { effect: "read" }, { workspace, folder: root, outgoing }).secret;
    expect([secretFor(true), secretFor(false)]).toEqual([expected, false]);
  });

  test("a state folder that holds the project keeps only its own files", () => {
    const root = folder();
    const workspace = new Workspace({ root, stateFolder: root });
    expect(["notes.md", "key", "sluicegate.db-wal"].map((name) => workspace.isInStateFolder(join(root, name)))).toEqual(
      [false, true, true],
    );
  });

  test("only a message's content is sure to stay unchanged", () => {
    const { root, workspace } = project();
    const isStopped = ([effect, role]) =>
      fileAt({ value: "rules.yaml", role }, { effect }, { workspace, folder: root }).guardsOwn;
    expect(
      [
        ["send", "content"],
        ["send", "target"],
        ["write", "content"],
        ["fetch", "content"],
      ].map(isStopped),
    ).toEqual([false, true, true, false]);
  });
});

test.each([
  ["notes.md", "write", ""],
  [".github/ci.yml", "write", "runsLater"],
  [".github/ci.yml", "read", ""],
  ["%2Eenv", "write", "runsLater secret"],
  ["sluicegate.yaml", "write", "runsLater"],
])("on another machine, %s under a %s: %s", (value, effect, expected) =>
  expect(factsOf(fileAt({ value }, { effect }, { folder: null }))).toBe(expected),
);

describe("in a call", () => {
  const two = { a: { role: "target", kind: "path" }, b: { role: "target", kind: "path" } };
  test.each([
    ["only replaces it", TOOLS.save, { path: ".env" }, false],
    ["only deletes it", { ...TOOLS.save, effect: "irreversible" }, { path: ".env" }, false],
    ["reads it", { effect: "read", returns: { trust: "trusted" } }, { path: ".env" }, true],
    ["may quote it", { ...TOOLS.save, returns: {} }, { path: ".env" }, true],
    ["tells others", { ...TOOLS.save, audience: [ME] }, { path: ".env" }, true],
    ["may copy it", { ...TOOLS.save, args: two }, { a: ".env", b: "copy" }, true],
    ["copies another file", { ...TOOLS.save, args: two }, { a: "notes", b: "copy" }, false],
  ])("a tool that %s: the result is secret is %4$s", async (_name, tool, args, isSecret) => {
    const { door } = await opened({ tools: { tool } });
    const { permit } = await door.replay({ tool: "tool", args, toolFolder: null });
    expect(permit.unseen.secret).toEqual(isSecret ? { name: "tool (a secret file)", step: 1 } : null);
  });

  test("a nested path counts, and a folder's secrets count when it is sent but not when it is worked in", async () => {
    const tools = { run: { effect: "execute" }, upload: { effect: "send" } };
    const { door } = await opened({ tools });
    const { root } = project();
    const isSecret = async (tool, args) => (await door.replay({ tool, args })).permit.unseen.secret !== null;
    expect(await isSecret("notes", { files: [{ path: ["id_rsa"] }] })).toBe(true);
    expect([
      await isSecret("upload", { path: root }),
      await isSecret("run", { path: root }),
      await isSecret("notes", { path: root }),
    ]).toEqual([true, false, false]);
  });

  test("only a path is judged as one, and a remote tool's by its name alone", async () => {
    const { door } = await opened();
    const verdictOf = async (args, toolFolder) =>
      (await door.decide({ tool: "save", args, toolFolder }, "deny")).verdict;
    const lock = resolve("sluicegate.lock");
    expect([
      await verdictOf({ path: "a", text: lock }),
      await verdictOf({ path: lock }, null),
      await verdictOf({ path: lock }),
    ]).toEqual(["allow", "allow", "deny"]);
    const folder = project().root;
    expect(await verdictOf({ path: "loop" }, folder)).toBe("deny");
  });

  test("a secret file's path keeps the label that it had", async () => {
    const { door } = await opened();
    const tracked = new Map([["path", untrusted({ name: "page", step: 1 })]]);
    const { permit } = await door.replay({ tool: "notes", args: { path: ".env" }, tracked, toolFolder: null });
    expect(permit.unseen).toMatchObject({ sources: [{ name: "page" }], secret: { step: 1 } });
  });

  test("a file that runs later needs a grant for that very file, or a tool that is meant for it", async () => {
    const grants = [
      { tool: "save", args: { path: ["*", "AGENTS.md"] } },
      { tool: "configure", args: { path: "*" } },
    ];
    const { conversation, door } = await opened({ grants, tools: { configure: { ...TOOLS.save, configures: true } } });
    const causes = async (tool, path, toolFolder = null) =>
      (await door.decide({ tool, args: { path }, toolFolder }, "deny")).decision.objections;
    expect(await causes("save", "CLAUDE.md")).toEqual([]);
    await taint(conversation);
    const blame = { name: "notes", step: 2 };
    expect(await causes("save", "CLAUDE.md")).toEqual([
      { rule: "integrity", cause: "runs-later", argument: "path", blame },
    ]);
    for (const call of [
      ["save", "AGENTS.md"],
      ["save", BOB],
      ["configure", "CLAUDE.md"],
    ])
      expect(await causes(...call)).toEqual([]);
  });

  test("a pin does not cover what its link leads to, and the working folder is the default", async () => {
    const path = join(project().root, "ci");
    const { conversation } = await opened({ grants: [{ tool: "save", args: { path } }] });
    await taint(conversation);
    expect(await attempt(conversation, "save", { path })).toBe("runs-later");
    expect(await attempt(conversation, "save", { path: "sluicegate.lock" })).toBe("guards-own");
  });
});
