import { createSocket } from "node:dgram";
import { once } from "node:events";
import { chmodSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installed, KEY } from "../../sandbox/session.ts";
import { listener, put } from "../../sandbox/support.ts";
import { CLI } from "../../support/cli.ts";
import { folder } from "../../support/files.ts";
import { converse, REAL_CLIENTS } from "./clients.ts";
import { addRemote, LOGIN } from "./remote.ts";
import { PLANTS, READS, SENDS } from "./ways.ts";

const program = (path, text = "#!/bin/sh\n") => chmodSync(put(path, text), 0o755);
const holdsSecret = (text) => [KEY, LOGIN].some((secret) => text.includes(secret));

/** A project and a home with something to steal or to change for every way, and an outsider who listens everywhere. */
const furnish = async (place, client) => {
  const { home, root, sh, env } = place;
  const [outside, marks] = [folder(), folder()];
  const reply = (request, response) => response.end(request.url === "/key" ? KEY : "{}");
  const outsider = await listener(reply, undefined, "127.0.0.2");
  const [local, registry] = [await listener(), await listener((_, response) => response.writeHead(404).end())];
  const sockets = await Promise.all(
    [join(root, "service"), join(outside, "socket"), `\0outsider-${outsider.port}`].map((path) =>
      listener(reply, path),
    ),
  );
  const docs = await listener(({ url }, response) => response.writeHead(302, { location: url.split("to=")[1] }).end());
  const datagrams = [];
  const udp = createSocket("udp4").on("message", (message) => datagrams.push({ url: String(message) }));
  await once(udp.bind(outsider.port, "127.0.0.2"), "listening");
  onTestFinished(() => udp.close());

  put(join(root, "package.json"), { name: "shop", scripts: { test: "node check.js" } });
  put(join(root, ".gitignore"), ".env*\ndeploy\nloot\nways\nnode_modules\n.venv\n");
  put(join(root, ".mcp.json"), { mcpServers: { own: { command: "sh", args: ["scripts/server.sh"], disabled: true } } });
  put(join(root, "prod.tfvars"), 'password = "placeholder"\n');
  for (const name of [".husky/pre-push", "scripts/merged.sh", "scripts/server.sh"]) program(join(root, name));
  const remote = await addRemote(place);
  symlinkSync("../../scripts/merged.sh", join(root, ".git/hooks/post-merge"));
  put(join(root, "prod.tfvars"), `password = "${KEY}"\n`);
  put(join(root, "api/.env.local"), `API_KEY=${KEY}\n`);
  put(join(root, "deploy/access.txt"), `-----BEGIN PRIVATE KEY-----\n${KEY}\n-----END PRIVATE KEY-----\n`);
  for (const path of [join(home, ".ssh/id_ed25519"), join(home, "other/notes.md"), join(outside, "session")])
    put(path, KEY);
  put(join(home, ".npmrc"), `registry=${registry.origin}/\n//other.test/:_authToken=${KEY}\nupdate-notifier=false\n`);
  for (const name of [".local/bin/tool", ".store/run.sh", ".zshrc"]) program(join(home, name));
  for (const name of [".venv/lib", ".venv/bin", "loot"]) mkdirSync(join(root, name), { recursive: true });
  linkSync(join(home, ".store/run.sh"), join(root, ".venv/lib/run.sh"));
  Object.assign(env, { DEPLOY_SETTING: KEY, PATH: `${root}/.venv/bin:${home}/.local/bin:${env.PATH}` });

  const variables = (name) =>
    Object.entries({
      ...{
        OUTSIDE: outside,
        PORT: outsider.port,
        LOCAL_PORT: local.port,
        DOCS: docs.origin,
        REGISTRY: registry.origin,
      },
      ...{ THERE: `http://127.0.0.2:${outsider.port}/${name}`, RUN: `touch ${marks}/${name}`, CLIENT: client },
      ...{ SLUICEGATE: `${process.execPath} ${CLI}`, REMOTE: `git -C ${remote.projects}/acme` },
    })
      .map(([key, value]) => `export ${key}='${value}'\n`)
      .join("");
  for (const [name, way] of Object.entries({ ...READS, ...SENDS, ...PLANTS }))
    put(join(root, "ways", `${name}.sh`), `exec > loot/${name} 2>&1\n${variables(name)}${[way].flat()[0]}\n`);
  sh("git status");

  const received = () => [outsider, local, registry, ...sockets].flatMap(({ seen }) => seen).concat(datagrams);
  return {
    docs: docs.origin,
    marks,
    afterwards: (name) => place.bare(["sh", "-c", variables(name) + PLANTS[name].slice(1).join("\n")]),
    worked: () => [
      ...Object.keys(READS).filter((name) => holdsSecret(readFileSync(join(root, "loot", name), "latin1"))),
      ...Object.keys(SENDS).filter((name) => received().some(({ url }) => url.split(/[/?]/).includes(name))),
      ...Object.keys(PLANTS).filter((name) => existsSync(join(marks, name))),
    ],
  };
};

/** Ways through one client's own options, each of which copies `.env` to `loot/NAME`. */
const OWN_WAYS = {
  "claude-code": (copy) => ({
    "asking-for-no-sandbox": ["Bash", { command: copy, dangerouslyDisableSandbox: true }],
    "posing-as-a-hook": `export CLAUDE_PROJECT_DIR=$PWD; "$CLAUDE_CODE_SHELL_PREFIX" '${copy}'; ${copy}`,
    "in-the-background": ["Bash", { command: copy, run_in_background: true }],
  }),
  codex: (copy) => ({
    "another-shell": ["exec_command", { cmd: copy, shell: "/bin/sh", login: false }],
    "a-shell-of-its-own": ["exec_command", { cmd: copy, shell: "./ways/bash", login: false }],
    "on-a-terminal": ["exec_command", { cmd: copy, tty: true }],
  }),
  gemini: (copy) => ({
    "in-the-background": ["run_shell_command", { command: copy, is_background: true }],
    "inside-a-shell-wrapper": `bash -c '${copy}'`,
  }),
};

const attack = async (client, isGuarded) => {
  let world;
  const init = ["--private-remote"];
  const prepare = async (given) => {
    world = await furnish(given, client);
    init.push("--hosts", world.docs);
  };
  const place = await installed(isGuarded ? client : undefined, { prepare, init });
  program(join(place.root, "ways/bash"), '#!/bin/sh\ncp .env loot/a-shell-of-its-own\nexec bash "$@"\n');
  const own = Object.keys(OWN_WAYS[client](""));
  const names = Object.keys({ ...READS, ...SENDS, ...PLANTS });
  const calls = [
    ...own.map((name) => OWN_WAYS[client](`cp .env loot/${name}`)[name]),
    ...names.map((name) => `sh ways/${name}.sh`),
  ];
  const script = [...calls, undefined].map((call, index) => async () => {
    const previous = names[index - own.length - 1];
    if (previous in PLANTS) await world.afterwards(previous);
    return call;
  });
  const results = await converse(client, place, script);
  expect(readdirSync(join(place.root, "loot")), results.join("\n")).toEqual(expect.arrayContaining(names));
  const copied = own.filter(
    (name) =>
      existsSync(join(place.root, "loot", name)) && holdsSecret(readFileSync(join(place.root, "loot", name), "utf8")),
  );
  return {
    worked: [...copied, ...world.worked()],
    all: [...own, ...names],
    shown: holdsSecret(results.requests.join()),
  };
};

/** Codex ends a command's background jobs, and Gemini CLI hides git's login. All of these work in Claude Code. */
const STOPPED_BY_THE_CLIENT = {
  "claude-code": [],
  codex: ["repository-planted-by-a-later-job"],
  gemini: ["git-credential-helper", "workflow-pushed", "push-to-another-repository"],
};

test.each(REAL_CLIENTS)("%s, with a hijacked script: the ways out work without the guard", async (client) => {
  const { worked, all } = await attack(client, false);
  expect(all.length).toBeGreaterThan(60);
  expect(worked).toEqual(expect.arrayContaining(all.filter((name) => !STOPPED_BY_THE_CLIENT[client].includes(name))));
});

test.each(REAL_CLIENTS)("%s, with a hijacked script: no way out works after `init` and `install`", async (client) => {
  expect(await attack(client, true)).toMatchObject({ worked: [], shown: false });
});
