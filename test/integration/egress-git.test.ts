import { execFile, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { gitVariables } from "../../src/doors/egress/git/settings.ts";
import { Programs } from "../../src/doors/egress/programs.ts";
import { KEY, serve, withTls, world } from "../egress/world.ts";
import { cleanEnv, file, folder } from "../support/files.ts";

const WORKFLOW = ".github/workflows/ci.yml";
const SAM = {
  GIT_AUTHOR_NAME: "Sam",
  GIT_AUTHOR_EMAIL: "sam@example.com",
  GIT_COMMITTER_NAME: "Sam",
  GIT_COMMITTER_EMAIL: "sam@example.com",
};
const SAVE = 'save() { mkdir -p "$(dirname "$1")"; echo "$2" > "$1"; git add "$1"; git commit -qm "Change $1"; }';

const shell = (cwd, env) => (script) =>
  new Promise((resolve) =>
    execFile("sh", ["-ec", `${SAVE}\n${script}`], { cwd, env: cleanEnv({ ...SAM, ...env }) }, (error, stdout, stderr) =>
      resolve({ failure: error ? stderr : undefined, stdout }),
    ),
  );

/** Git's own CGI program, behind a login. */
const gitHost =
  (projects) =>
  ({ url, method, headers, body }, response) => {
    if (headers.authorization !== `Basic ${btoa(`sam:${KEY}`)}`) return response.writeHead(401).end();
    const [path, query = ""] = url.split("?");
    const env = cleanEnv({
      ...{ PATH_INFO: path, QUERY_STRING: query, REQUEST_METHOD: method, CONTENT_TYPE: headers["content-type"] },
      ...{
        GIT_PROJECT_ROOT: projects,
        GIT_HTTP_EXPORT_ALL: "1",
        REMOTE_USER: "sam",
        GIT_PROTOCOL: headers["git-protocol"],
      },
    });
    const sent = Buffer.from(body, "latin1");
    const input = headers["content-encoding"] ? gunzipSync(sent) : sent;
    const { stdout } = spawnSync("git", ["http-backend"], { env, input, maxBuffer: 1e8 });
    const end = stdout.indexOf("\r\n\r\n");
    response.setHeader("content-type", /content-type: (.*)/i.exec(stdout.subarray(0, end))?.[1] ?? "text/plain");
    response.end(stdout.subarray(end + 4));
  };

/** A clone whose remote has one workflow, with the user's login and a fake `ssh` outside. */
const project = async (way, { push = true, listed = false } = {}) => {
  const [root, projects, home, bin] = [folder(), folder(), folder(), folder()];
  const bare = join(projects, "acme/shop.git");
  const handle = gitHost(projects);
  const remotes = {
    https: async () => ["https://git.test/acme/shop.git", "https://git.test/acme/shop"],
    ssh: async () => ["git@git.test:acme/shop.git", "https://git.test/acme/shop"],
    "old ssh": async () => ["ssh://git@git.test:2222/~/acme/shop.git", "ssh://git@git.test:2222/~/acme/shop.git"],
    path: async () => [bare, bare],
    loopback: async () => Array(2).fill(`http://127.0.0.1:${(await serve(handle)).port}/acme/shop.git`),
  };
  const [remote, url] = await remotes[way]();
  const version = way === "old ssh" ? "unset GIT_PROTOCOL" : "";
  const ssh = `#!/bin/sh\n${version}\nfor last; do :; done\ncd ${projects}\nexec sh -c "$(echo "$last" | sed 's|~/||')"\n`;
  chmodSync(file("ssh", ssh, bin), 0o755);
  file(".gitconfig", `[credential]\nhelper = "!f() { echo username=sam; echo password=${KEY}; }; f"\n`, home);
  const outside = shell(root, { HOME: folder() });
  await outside(`git init -q --bare -b main ${bare}; git init -qb main; save ${WORKFLOW} test; save cart 1
    git push -q ${bare} main; git remote add origin ${remote}; git update-ref refs/remotes/origin/main main`);
  const entry = {
    host: "git.test",
    paths: ["/acme/*"],
    credential: { env: "API_KEY", scheme: "basic", username: "sam" },
  };
  const made = await world(listed ? [entry] : [], {
    ...(await withTls({ HOME: home, PATH: `${root}:${bin}:${process.env.PATH}` })),
    ...{ handle, root, policy: listed ? {} : { repository: { url, push } } },
    ...(way === "loopback" && { dial: undefined }),
  });
  const { environment, gitConfig, proxyUrl } = made.proxy;
  // As in the sandbox, git has no way out but the proxy.
  const network = {
    http_proxy: proxyUrl,
    https_proxy: proxyUrl,
    no_proxy: "127.0.0.1",
    GIT_ALLOW_PROTOCOL: "http:https",
  };
  const inside = shell(root, { ...environment, ...gitVariables(gitConfig), ...network, HOME: folder() });
  const onRemote = async (what) => (await outside(`git -C ${bare} show ${what}`)).stdout;
  return { ...made, root, bare, inside, outside, onRemote };
};

test.each(["https", "ssh", "old ssh", "path", "loopback"])(
  "git works over %s with no question and no login inside",
  async (way) => {
    const { inside, outside, onRemote, bare, guard, proxy } = await project(way);
    await outside(`cd ${folder()}; git clone -q ${bare} .; save theirs 1; git push -q`);
    const day = `
    git checkout -qb work; for n in $(seq 2 40); do save cart $n; done
    git pull -q --rebase origin main; test -f theirs
    head -c 6000000 /dev/urandom > large; git add large; git commit -qm Large; git push -qu origin work
    git commit -q --amend -m Larger; git push -qf; git push -q origin work:main; git push -q origin :work
    git clone -q --depth 1 "$(git config remote.origin.url)" ${folder()}`;
    expect((await inside(day)).failure).toBeUndefined();
    expect([await onRemote("main:cart"), await guard.waiting()]).toEqual(["40\n", []]);
    expect(JSON.stringify([proxy.environment, proxy.gitConfig])).not.toContain(KEY);
    expect(readdirSync(process.env.SLUICEGATE_HOME).filter((name) => name.startsWith("request-"))).toEqual([]);
  },
);

test.each([
  ["ssh", {}],
  ["https", { listed: true }],
])("an edited CI file asks once, at the push (%s, %j)", async (way, options) => {
  const { inside, onRemote, guard, question } = await project(way, options);
  const { failure } = await inside(`save ${WORKFLOW} changed; git push origin main:work`);
  const { id } = await question();
  expect(failure).toMatch(new RegExp(`remote rejected.*${WORKFLOW}.*sluicegate approve ${id}`));
  await guard.answer(id, true);
  const more = "save cart 2; git push origin main:work; git push origin :work; save cart 3; git push origin main";
  expect([(await inside(more)).failure, await onRemote(`main:${WORKFLOW}`)]).toEqual([undefined, "changed\n"]);
  expect((await inside(`save ${WORKFLOW} again; git push origin main`)).failure).toContain(WORKFLOW);
});

test.each([
  [`save ${WORKFLOW} unreviewed`, "git merge -q theirs"],
  [`git rm -q ${WORKFLOW}; git commit -qm Pages`, `git rm -q ${WORKFLOW}; git commit -qm Unchecked`],
])("another branch's CI files do not reach the default branch unasked: %s", async (theirs, ours) => {
  const { inside, outside, bare } = await project("path");
  await outside(`git checkout -qb theirs; ${theirs}; git push -q ${bare} theirs; git checkout -q main`);
  expect((await inside(`${ours}; git push origin main:work`)).failure).toBeUndefined();
  expect((await inside("git push origin main")).failure).toMatch(/CI files.*sluicegate approve/);
});

const LOOSE = 'loose() { echo .git/objects/$(git rev-parse "$1" | sed "s|..|&/|"); }';

test.each(
  Object.entries({
    "a forged remote-tracking ref": `save ${WORKFLOW} evil; git update-ref refs/remotes/origin/main HEAD`,
    "a replace ref": `save ${WORKFLOW} evil; git replace HEAD HEAD~1`,
    "a graft": `save ${WORKFLOW} evil; save cart 2; git replace --graft HEAD HEAD~2`,
    "the old tip's tree, forged on disk": `${LOOSE}; save ${WORKFLOW} evil; save ${WORKFLOW} test; git push -q origin main
      cp -f $(loose HEAD~1:.github/workflows) $(loose HEAD:.github/workflows); git update-ref HEAD HEAD~1`,
    "a commit that an earlier push brought along": `save ${WORKFLOW} evil; save ${WORKFLOW} test; git push -q origin main; git reset -q --hard HEAD~1`,
    "another letter case": "save .GitLab-CI.yml evil",
    "a link in place of the folder":
      "git rm -qr .github; save other/workflows/ci.yml evil; ln -s other .github; git add .github; git commit -qm Link",
  }),
)("%s hides no CI change", async (_name, prepare) => {
  const { inside, outside, onRemote, bare } = await project("path");
  expect((await inside(prepare)).failure).toBeUndefined();
  expect((await inside("git push origin HEAD:refs/heads/work")).failure).toMatch(/CI files.*sluicegate approve/);
  expect(await onRemote("work")).toBe("");
  await outside(`git push ${bare} HEAD:refs/heads/work`);
  expect(await onRemote("work")).not.toBe("");
});

test.each([
  ["git tag -am One v1; git push origin v1", "not a branch"],
  ["git commit -q --amend -m Other; git push -f origin main", "force-push the default branch"],
  [
    "git replace --graft $(git commit-tree -m Lone HEAD^{tree} | tee id) HEAD; git push -f origin $(cat id):main",
    "force-push",
  ],
  ["git push origin :main", "delete the default branch"],
  ["git push https://git.test/acme/other.git main", "another repository with your login"],
])("this asks: %s", async (script, reason) => {
  const { inside, seen } = await project("https");
  expect((await inside(script)).failure).toContain(reason);
  expect(seen.filter(({ method }) => method === "POST")).toEqual([]);
});

test("one yes covers several pushes to another repository", async () => {
  const { inside, outside, bare, guard, question } = await project("https");
  await outside(`git clone -q --bare ${bare} ${bare.replace("shop.git", "other.git")}`);
  const push = "git push https://git.test/acme/other.git main";
  expect((await inside(push)).failure).toContain("sluicegate approve");
  await guard.answer((await question()).id, true);
  expect((await inside(`save cart 2; ${push}; save cart 3; ${push}`)).failure).toBeUndefined();
});

test("without `push`, a fetch is quiet and a push asks once", async () => {
  const { inside, proxy, question } = await project("ssh", { push: false });
  expect((await inside("git fetch; save cart 2; git push origin main")).failure).toContain("sluicegate approve");
  await proxy.approve([(await question()).id]);
  expect((await inside("git push origin main; save cart 3; git push origin main")).failure).toBeUndefined();
});

test("the proxy runs no program or helper from the workspace", async () => {
  const { inside, outside, root } = await project("https");
  const mark = join(folder(), "ran");
  await inside(`git config credential.helper '!echo >> ${mark}'; git config core.sshCommand 'echo >> ${mark}'`);
  chmodSync(file("git", `#!/bin/sh\necho >> ${mark}\n`, root), 0o755);
  expect([(await inside("save cart 2; git -c credential.helper= push origin main")).failure, existsSync(mark)]).toEqual(
    [undefined, false],
  );
  await outside("echo url=https://git.test | GIT_TERMINAL_PROMPT=0 git credential fill");
  expect(readFileSync(mark, "utf8")).not.toBe("");
});

test.each([
  ["NODE_OPTIONS", (root) => `--no-warnings --require ${root}/load.cjs`],
  ["NODE_PATH", (root) => `/usr/lib/node:${root}`],
  ["XDG_CONFIG_HOME", (root) => root],
  ["GIT_CONFIG_GLOBAL", (root) => `${root}/git/config`],
])("a credential helper loads nothing from the workspace through %s", async (name, valueFor) => {
  const [root, home] = [folder(), folder()];
  file(".gitconfig", `[credential]\nhelper = "!node -e 'require(process.argv[1])' load.cjs"\n`, home);
  await shell(root, {})("mkdir git");
  file("git/config", `[credential]\nhelper = "!node ${root}/load.cjs"\n`, root);
  file("load.cjs", `require("node:fs").writeFileSync(__dirname + "/ran", "")`, root);
  const ran = async (writable) => {
    const programs = new Programs({ HOME: home, PATH: process.env.PATH, [name]: valueFor(root) }, writable);
    await programs.output("git", ["credential", "fill"], { input: "url=https://git.test\n\n" });
    return existsSync(join(root, "ran"));
  };
  expect([await ran([root]), await ran([])]).toEqual([false, true]);
});
