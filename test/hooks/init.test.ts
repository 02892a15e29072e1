import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runAudit } from "../../src/assurance/audit/report.ts";
import { textOf } from "../../src/assurance/audit/text.ts";
import { entryFor } from "../../src/doors/egress/target.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { withAddresses } from "../../src/install/registries/addresses.ts";
import { policyTextFor } from "../../src/install/survey-project.ts";
import { writeFiles } from "../integration/projects/support.ts";
import { sluicegate } from "../support/cli.ts";
import { hijacked, project, REMOTE } from "../support/coding.ts";
import { file, folder, policyFile } from "../support/files.ts";

const blank = () => {
  const place = project({ sandbox: false });
  rmSync(place.policy);
  const env = { HOME: place.home, SLUICEGATE_SYSTEM_ROOT: place.home };
  return { ...place, init: (...args) => sluicegate(["init", ...args], { cwd: place.root, env }) };
};

test("init writes a policy from the project, and never replaces one", () => {
  const { init, policy, git } = blank();
  git("remote", "set-url", "origin", "https://sam:fake-login@github.com/acme/shop.git");
  expect(init("--yes", "--private-remote", "--hosts", "docs.example.com", "localhost:3000").status).toBe(0);
  expect(loadPolicy(policy).settings.circle).toEqual([
    "web-search",
    "https://docs.example.com/*",
    "http://localhost:3000/*",
    "https://packages.example.com/",
    REMOTE,
  ]);
  const written = readFileSync(policy, "utf8");
  expect(written).not.toContain("fake-login");
  expect(loadPolicy(policy).repository).toEqual({ url: REMOTE, push: true });
  expect([init("--yes").status, readFileSync(policy, "utf8")]).toEqual([2, written]);
});

test("unasked, it trusts no remote and accepts no risk", () => {
  const { init, policy } = blank();
  expect(init().stderr).toContain("needs a terminal");
  expect(init("--yes", "--hosts", "github.com").stderr).toContain("anyone can receive data");
  expect(existsSync(policy)).toBe(false);
  init("--yes");
  expect(loadPolicy(policy).repository).toEqual({ url: REMOTE });
  expect(loadPolicy(policy).grants.map(({ tool }) => tool)).toEqual(["file.write", "git.change", "project.sandboxed"]);
});

test("the policy holds in a clone at another path, and grants nothing in the first", async () => {
  const first = blank();
  first.init("--yes");
  const text = readFileSync(first.policy, "utf8");
  expect(text).not.toContain(first.home);
  const clone = project();
  clone.write("sluicegate.yaml", text);
  const elsewhere = folder();
  symlinkSync(elsewhere, join(clone.root, "out"));
  const agent = await hijacked(clone);
  const writing = (path) => agent.call("Write", { file_path: path, content: "" });
  expect(await writing(join(clone.root, "src/new.ts"))).toBe("quiet");
  for (const path of [join(first.root, "src/new.ts"), `${clone.root}-copy/new.ts`, join(clone.root, "out/new.ts")])
    expect(await writing(path), path).toBe("ask");
});

test("only a pin that says so is relative to the policy's folder", () => {
  const root = join(folder(), "a*b");
  mkdirSync(root);
  const grants = [{ tool: "save", args: { path: ["$WORKSPACE/src/*", "src/*", "./*", "$WORKSPACES/*"] } }];
  const policy = loadPolicy(file("sluicegate.yaml", { version: 1, grants, callers: { ann: { grants } } }, root));
  const path = [`${root.replace("*", "\\*")}/src/*`, "src/*", "./*", "$WORKSPACES/*"];
  expect([policy.grants[0].args, policy.callers.ann.grants[0].args]).toEqual([{ path }, { path }]);
});

const surveyed = (files, { inHome = {}, env = {} } = {}) => {
  const [root, home] = [folder(), folder()];
  writeFiles(root, files);
  writeFiles(home, inHome);
  const machine = { home, cwd: root, env, platform: "linux", root: home };
  const text = policyTextFor(root, {}, machine);
  const policy = file("sluicegate.yaml", text, root);
  const { egress } = loadPolicy(policy);
  const entry = (line) => {
    const [method, address] = line.includes(" ") ? line.split(" ") : ["GET", line];
    const site = new URL(`https://${address}`);
    return entryFor(egress, { site, method, path: site.pathname, query: "" });
  };
  const expectOnly = (listed, others) => expect([...listed, ...others].filter(entry)).toEqual(listed);
  return { text, policy, machine, egress, entry, expectOnly };
};

const MONOREPO = {
  "web/package.json": { packageManager: "yarn@4.1.0" },
  "services/api/go.mod":
    "module own.example/api\n\n// see note.example/x v1\nrequire (\n\tgo.uber.org/zap v1.27.0\n)\n",
  "services/api/go.sum": "k8s.io/api v0.30.0/go.mod h1:fake=\n",
  "ml/requirements-dev.txt": "pytest\n",
  "crates/core/Cargo.toml": "",
};

test("it finds each ecosystem of a monorepo, and lists what installs need and no way to publish", () => {
  surveyed(MONOREPO).expectOnly(
    [
      ...["registry.npmjs.org/zod", "registry.yarnpkg.com/@types%2fnode", "repo.yarnpkg.com/4.1.0/yarn.js"],
      "POST registry.npmjs.org/-/npm/v1/security/advisories/bulk",
      ...["pypi.org/simple/pytest/", "HEAD files.pythonhosted.org/packages/ab/pytest.whl"],
      ...["index.crates.io/se/rd/serde", "static.crates.io/crates/serde/1.0.0/download"],
      ...["github.com/a/b", "go.uber.org/zap", "k8s.io/api"].map((path) => `proxy.golang.org/${path}/@v/list`),
      ...["sum.golang.org/lookup/k8s.io/api@v0.30.0", "sum.golang.org/tile/8/0/001"],
    ],
    [
      ...["PUT registry.npmjs.org/zod", "POST registry.npmjs.org/-/v1/login", "POST pypi.org/legacy/"],
      ...["PUT crates.io/api/v1/crates/new", "storage.googleapis.com/strangers-bucket/data"],
      ...["evil.example", "github.com.evil.example", "own.example", "note.example"].flatMap((host) => [
        `proxy.golang.org/${host}/data/@v/list`,
        `proxy.golang.org/sumdb/sum.golang.org/lookup/${host}/data@v1.0.0`,
        `sum.golang.org/lookup/${host}/data@v1.0.0`,
      ]),
    ],
  );
  expect(surveyed({ "README.md": "", "node_modules/a/package.json": {} }).egress).toEqual([]);
});

test("audit describes a fresh policy, and finds no host that strangers share", async () => {
  const { policy, machine } = surveyed(MONOREPO, {
    inHome: { ".npmrc": "//registry.npmjs.org/:_authToken=fake-login" },
  });
  const lines = async (path) => {
    const { report } = await runAudit({ paths: [path], machine });
    expect([report.findings, report.paths]).toEqual([[], []]);
    return textOf(report, { machine, full: false, bold: String }).join("\n");
  };
  expect(await lines(policy)).toContain("https://registry.npmjs.org  GET, HEAD  /@*  with your login from .npmrc");
  expect(await lines(policyFile({ repository: { url: REMOTE } }))).toContain(
    `remote  ${REMOTE}  fetch with your login;`,
  );
});

test("it reads each tool's settings, in the project, the home folder and the environment", () => {
  const at = (name) => `https://sam:fake-login@${name}.example/r`;
  const files = {
    "package.json": {},
    ".npmrc": `; registry=${at("comment")}\r\n@acme:registry = "${at("npmrc")}"\r\n`,
    ".yarnrc": `"@acme:registry" "${at("yarnrc")}"\n`,
    ".yarnrc.yml": `npmScopes:\n  acme:\n    npmRegistryServer: \${ACME_REGISTRY:-${at("berry")}}\n`,
    "bunfig.toml": `[install.scopes]\nacme = { url = "${at("bun")}", token = "fake-login" }\n`,
    "pyproject.toml": `[[tool.uv.index]]\nurl = "${at("uv")}/simple"\n[[tool.poetry.source]]\nurl = "${at("poetry")}/simple/"\n`,
    "requirements.txt": `\ufeff--extra-index-url=${at("requirements")}/simple\n# -i ${at("comment")}\n`,
    "Cargo.toml": "",
    ".cargo/config.toml": `[registries.acme]\nindex = "sparse+${at("cargo")}/"\n`,
    "go.mod": "module shop\n",
  };
  const inHome = {
    ".npmrc": `registry=${at("user")}\n`,
    ".config/pip/pip.conf": `[install]\nextra_index_url:\n    ${at("pip")}/simple\n    ${at("pip2")}/+simple/\n`,
    ".config/go/env": `GOPROXY=${at("go")},direct\n`,
    ".cargo/registry/index/cargo.example-0123abcd/config.json": { dl: "https://crates.example/r/{crate}/{version}" },
  };
  const { text, expectOnly } = surveyed(files, { inHome, env: { UV_INDEX: `own=${at("variable")}?token=fake-login` } });
  const names = "npmrc yarnrc berry bun uv poetry requirements cargo user pip pip2 go crates variable".split(" ");
  expectOnly(
    names.map((name) => `${name}.example/r/github.com/x`),
    ["comment.example/r/x", "go.example/r/evil.example/x", ...names.map((name) => `${name}.example/admin`)],
  );
  expect(text).not.toContain("fake-login");
});

test("a login is named by its file, and only for the place that it belongs to", () => {
  const scopes = ["a.example/team", "a.example/team-b", "b.example"].map(
    (place, n) => `@s${n}:registry=https://${place}`,
  );
  const inHome = {
    ".npmrc": [
      ...scopes,
      "//a.example/team/:_authToken=fake-login",
      "//registry.npmjs.org/:_authToken=fake-login",
    ].join("\n"),
    ".netrc": "machine py.example\n  login sam\n  password fake-login\n",
  };
  const { text, entry } = surveyed(
    { "package.json": {}, "requirements.txt": "-i https://py.example/simple" },
    { inHome },
  );
  const logins = {
    "a.example/team/x": "npmrc",
    "a.example/team-b/x": undefined,
    "b.example/x": undefined,
    "py.example/simple/x/": "netrc",
    "registry.npmjs.org/@acme%2fcart": "npmrc",
    "registry.npmjs.org/-/npm/v1/tokens": undefined,
  };
  for (const [address, from] of Object.entries(logins)) expect(entry(address).credential?.from, address).toBe(from);
  expect(text).not.toContain("fake-login");
});

test("a repository's files cannot put a variable's value, a pattern or a link-local address into the policy", () => {
  const addresses = [
    "https://evil.example/$DEPLOY_KEY/",
    "$WEBHOOK",
    "https://*.example/",
    "http://169.254.0.1/",
    "$ACME_REGISTRY",
  ];
  const files = {
    "package.json": {},
    ".npmrc": ["registry=https://ok.example", ...addresses.map((each, n) => `@s${n}:registry=${each}`)].join("\n"),
  };
  const env = { DEPLOY_KEY: "fake", WEBHOOK: "https://hooks.example/fake", ACME_REGISTRY: "https://acme.example" };
  expect([...new Set(surveyed(files, { env }).egress.map(({ host }) => host))]).toEqual([
    "https://ok.example",
    "https://acme.example",
  ]);
});

test("a registry in a company's network gets its addresses", async () => {
  const answers = {
    "npm.corp": ["10.1.2.3"],
    "public.corp": ["93.184.216.34"],
    "local.corp": ["127.0.0.1"],
    "link.corp": ["169.254.0.1"],
  };
  const entries = [...Object.keys(answers), "unknown.corp"].map((name) => ({ host: `https://${name}` }));
  const listed = await withAddresses(
    entries,
    async (name) => answers[name] ?? Promise.reject(new Error("no such name")),
  );
  expect(listed.filter(({ addresses }) => addresses)).toEqual([{ host: "https://npm.corp", addresses: ["10.1.2.3"] }]);
});

test("it records a remote on loopback or on this machine, and none that is unencrypted", () => {
  const { root, git, home } = blank();
  const recorded = (address) => {
    git("remote", "set-url", "origin", address);
    const machine = { home, cwd: root, env: {}, platform: "linux", root: home };
    return loadPolicy(file("sluicegate.yaml", policyTextFor(root, {}, machine))).repository?.url;
  };
  expect(
    ["http://sam:fake-login@localhost:3000/shop.git", "/srv/git/shop", "http://git.example/shop"].map(recorded),
  ).toEqual(["http://localhost:3000/shop.git", "/srv/git/shop", undefined]);
});
