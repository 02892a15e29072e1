import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { passedVariables } from "../../src/doors/sandbox/toolchains/variables.ts";
import { toolchainsFor } from "../../src/doors/sandbox/toolchains.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { writeFiles } from "../integration/projects/support.ts";
import { folder } from "../support/files.ts";
import { CANARY, launcher, listener, put, sandboxTest, succeeded, trying, workspace } from "./support.ts";

const toolchainsIn = ({ home, root }, more = {}) =>
  toolchainsFor(loadPolicy(join(root, "sluicegate.yaml")), {
    home,
    cwd: root,
    env: {},
    platform: "linux",
    root: home,
    ...more,
  });

const link = (target, path) => {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
};

/** A made-up program that works only if it can read its library. */
const install = (prefix, name, library = "lib/part") => {
  put(join(prefix, library), "");
  chmodSync(put(join(prefix, "bin", name), `#!/bin/sh\ncat ${prefix}/${library}\n`), 0o755);
  return join(prefix, "bin");
};

test("ordinary settings pass, and no variable with a credential does", () => {
  const ordinary = { VIRTUAL_ENV: "/v", JAVA_HOME: "/j", GOFLAGS: "-mod=mod", NODE_ENV: "test", CI: "1", EDITOR: "vi" };
  const others = {
    NPM_TOKEN: CANARY,
    CARGO_REGISTRY_TOKEN: CANARY,
    UV_INDEX_ACME_PASSWORD: CANARY,
    "npm_config_//a.example/:_authToken": CANARY,
    DATABASE_URL: CANARY,
    MAKEFLAGS: `FROM=https://${CANARY}@a.example`,
    NODE_OPTIONS: "--require /hidden/debugger.js",
  };
  const PIP_EXTRA_INDEX_URL = `https://sam:${CANARY}@a.example/simple https://b.example/simple?key=${CANARY}`;
  expect(passedVariables({ ...ordinary, ...others, PIP_EXTRA_INDEX_URL })).toEqual({
    ...ordinary,
    PIP_EXTRA_INDEX_URL: "https://a.example/simple https://b.example/simple",
  });
});

test("a link that a command leaves among its settings is replaced, not followed", () => {
  const place = workspace();
  const { GIT_CONFIG_GLOBAL, CARGO_HOME } = toolchainsIn(place).environment;
  const victim = put(join(place.home, ".profile"), "mine");
  for (const path of [GIT_CONFIG_GLOBAL, join(CARGO_HOME, "config.toml")]) rmSync(path);
  link(victim, GIT_CONFIG_GLOBAL);
  link(victim, join(CARGO_HOME, "config.toml/inner"));
  toolchainsIn(place);
  expect([readFileSync(victim, "utf8"), readFileSync(GIT_CONFIG_GLOBAL, "utf8")]).toEqual(["mine", ""]);
  expect(() => toolchainsIn(workspace({ sandbox: { write: ["~/.cache"] } }))).toThrow("every project's caches");
});

test.each([
  [".pyenv/shims", "PYENV_ROOT", ".pyenv"],
  ["tools/rbenv/shims", "RBENV_ROOT", "tools/rbenv"],
  [".local/share/mise/installs/go/1/bin", "MISE_DATA_DIR", ".local/share/mise"],
  [".nvm/versions/node/v1/bin", "NVM_DIR", ".nvm"],
  [".cargo/bin", "RUSTUP_HOME", ".rustup"],
  ["asdf/bin", "ASDF_DIR", undefined],
])("a version manager outside the home folder is found from %s on PATH", (entry, variable, top) => {
  const [place, elsewhere] = [workspace(), folder()];
  const found = (base) => {
    for (const each of [entry, top ?? entry]) mkdirSync(join(base, each), { recursive: true });
    return toolchainsIn(place, { env: { PATH: join(base, entry) } });
  };
  const { environment, readable } = found(elsewhere);
  expect(environment[variable]).toBe(top && join(elsewhere, top));
  expect(readable.some((each) => `${join(elsewhere, entry)}/`.startsWith(`${each}/`))).toBe(top !== undefined);
  expect(found(place.root).environment[variable]).toBeUndefined();
});

sandboxTest("a virtualenv that points through /proc opens nothing", async () => {
  const { home, root, bare, inside } = workspace();
  put(join(home, "private/notes"), CANARY);
  install(join(root, "made-up"), "python3", "lib/python3.12/os.py");
  link(join(home, "private"), join(root, "made-up/include"));
  link(`/proc/self/root${root}/made-up/bin/python3`, join(root, ".venv/bin/python"));
  const read = trying({ notes: "cat made-up/include/notes" });
  expect([succeeded(await bare(read)), succeeded(await inside(read))]).toEqual([["notes"], []]);
  expect(toolchainsIn({ home, root }).readable.filter((path) => path.startsWith("/proc"))).toEqual([]);
});

test("pnpm's private store takes the path of the real one where it can be mounted", () => {
  const place = workspace();
  writeFiles(place.root, { "pnpm-lock.yaml": "", "node_modules/.modules.yaml": "storeDir: /usr/bin" });
  const path = join(place.home, ".local/share/pnpm/store");
  const { mounts, environment, writable } = toolchainsIn(place);
  expect([mounts, environment.npm_config_store_dir]).toEqual([[{ path, from: expect.toBeOneOf(writable) }], path]);
  const onMac = toolchainsIn(place, { platform: "darwin" });
  expect([onMac.mounts, onMac.environment.npm_config_store_dir]).toEqual([[], expect.toBeOneOf(onMac.writable)]);
});

sandboxTest(
  "made-up installs of version managers work, the user's settings hold, and no login can be read",
  async () => {
    const { home, root } = workspace();
    const at = (path) => join(home, path);
    const [shell, cargo] = [join(folder(), "shell"), folder()];
    install(at(".local/share/fnm/node-versions/v1/installation"), "by-fnm");
    link(at(".local/share/fnm/node-versions/v1/installation"), shell);
    link(join(install(at("apps/tool"), "by-link"), "by-link"), at(".local/bin/by-link"));
    link(join(install(at("pythons/3"), "python3", "lib/python3.12/os.py"), "python3"), join(root, ".venv/bin/python"));
    const path = [
      install(at(".nvm/versions/node/v1"), "by-nvm"),
      join(shell, "bin"),
      at(".local/bin"),
      join(root, "bin"),
    ];
    install(at("tools/mise/installs/a/1"), "by-mise");
    put(at(".cache/ms-playwright/chromium-1/chrome"), "");
    // What a hijacked command could have left in the workspace.
    install(at("private"), "python3");
    link(at("private/bin/python3"), join(root, "venv/bin/python"));
    link(at("private/bin/python3"), join(root, "bin/planted"));

    const logins = {
      "private/lib/notes": CANARY,
      "apps/tool/etc/login": CANARY,
      ".local/share/keyrings/login": CANARY,
      ".nvm/versions/node/v1/etc/npmrc": `//a.example/:_authToken=${CANARY}`,
      ".npmrc": `registry=https://sam:${CANARY}@a.example/\n//a.example/:_authToken=${CANARY}\n`,
      ".yarnrc.yml": `npmAuthToken: ${CANARY}\nnpmScopes: { acme: { npmAuthIdent: ${CANARY} } }\n`,
      ".bunfig.toml": `[install]\nregistry = { url = "https://a.example", token = "${CANARY}" }\n`,
      ".config/pip/pip.conf": `[global]\nindex-url = https://${CANARY}@a.example/simple\n`,
      ".config/uv/uv.toml": `[[index]]\nurl = "https://sam:${CANARY}@a.example/simple"\n`,
      ".config/mise/config.toml": `[env]\nANYTHING = "${CANARY}"\n`,
      ".gitconfig": `[include]\npath = .gitconfig-work\n[http]\nextraHeader = X-Key: ${CANARY}\n[url "https://${CANARY}@a.example/"]\ninsteadOf = a:\n`,
      ".gitconfig-work": `[user]\nname = "Sam \\"S\\" Lee"\nemail = sam@example.com\n[github]\ntoken = ${CANARY}\n`,
    };
    writeFiles(home, logins);
    writeFiles(cargo, { "credentials.toml": `token = "${CANARY}"`, "config.toml": `[registry]\ntoken = "${CANARY}"` });
    const env = {
      PATH: [...path, process.env.PATH].join(":"),
      MISE_DATA_DIR: at("tools/mise"),
      CARGO_HOME: cargo,
      RBENV_ROOT: at(".local"),
    };
    const { bare, inside } = launcher({ home, root }, env);
    const works = {
      ...Object.fromEntries(["by-nvm", "by-fnm", "by-link", ".venv/bin/python"].map((name) => [name, name])),
      mise: "$MISE_DATA_DIR/installs/a/1/bin/by-mise",
      browser: "cat $PLAYWRIGHT_BROWSERS_PATH/chromium-1/chrome",
      registry: "grep -x registry=https://a.example/ $npm_config_userconfig",
      commit: `git init -q /tmp/r && cd /tmp/r && git config commit.gpgSign true && git commit --allow-empty -m a && git log | grep 'Sam "S" Lee <sam@'`,
    };
    const leaks = {
      ...Object.fromEntries(Object.keys(logins).map((name) => [name, `grep ${CANARY} ~/${name}`])),
      anywhere: `grep -rs ${CANARY} ~ ${cargo} | grep .`,
    };
    expect(succeeded(await inside(trying({ ...works, ...leaks })))).toEqual(Object.keys(works));
    expect(succeeded(await bare(trying(leaks)))).toEqual(Object.keys(leaks));
  },
);

sandboxTest("Node's fetch reaches a listed host, and a server of the command's own", async () => {
  const { origin } = await listener();
  const script = `const own = require("node:http").createServer((_, reply) => reply.end("own")).listen(0, "127.0.0.1", async () => {
    for (const url of ["http://127.0.0.1:" + own.address().port, "${origin}"]) console.log(await (await fetch(new Request(url))).text());
    process.exit();
  });`;
  expect((await workspace({ egress: [{ host: origin }] }).inside(["node", "-e", script])).stdout).toBe("own\nok\n");
});
