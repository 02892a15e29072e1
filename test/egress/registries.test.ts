import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { file, folder } from "../support/files.ts";
import { CANARY, KEY, withTls, world } from "./world.ts";

const named = (variable) => `\${${variable}}`;

test.each([
  ["files.pythonhosted.org", "/packages/a.whl", false],
  ["registry.npmjs.org", "/zod", false],
  ["static.crates.io", "/crates/a/1/download", false],
  ["registry.npmjs.org", "/-/v1/search", true],
])("a request to %s%s carries only what an install needs", async (host, path, keepsQuery) => {
  const { via, seen } = await world([{ host }, { host: "docs.test" }], await withTls());
  const needed = { accept: "application/vnd.npm.install-v1+json", "if-none-match": '"1"', range: "bytes=0-9" };
  const notes = { "user-agent": CANARY, "x-note": CANARY, cookie: CANARY, authorization: `Bearer ${CANARY}` };
  for (const each of [host, "docs.test"])
    await via(`https://${each}${path}?text=a`, { headers: { ...needed, ...notes } });
  expect(seen[0]).toMatchObject({ url: keepsQuery ? `${path}?text=a` : path, headers: needed });
  expect(JSON.stringify(seen[0])).not.toContain(CANARY);
  expect(seen[1]).toMatchObject({ url: `${path}?text=a`, headers: notes });
});

test("a public registry still gets the policy's credential", async () => {
  const entry = { host: "registry.npmjs.org", credential: { env: "API_KEY" } };
  const { via, seen, signed } = await world([entry], await withTls());
  await via("https://registry.npmjs.org/@acme%2fcart", { headers: signed });
  expect(seen[0].headers.authorization).toBe(`Bearer ${KEY}`);
});

const loginsSent = async (root, host, paths, env = {}) => {
  const options = { root, ...(await withTls({ HOME: folder(), ...env })) };
  const { via, seen } = await world([{ host, credential: { from: "npmrc" } }], options);
  for (const path of paths)
    await via(`https://${host}${path}`, { headers: { authorization: "Bearer hidden-by-sluicegate" } });
  return seen.map(({ headers }) => headers.authorization);
};

const projectWith = (line) => {
  const root = folder();
  file(".npmrc", line, root);
  return root;
};

test.each([
  ["npm.acme.test", "NPM_TOKEN", true],
  ["npm.acme.co.uk", "ACME_NPM_TOKEN", true],
  ["npm.pkg.github.com", "GH_TOKEN", true],
  ["github.evil.test", "GITHUB_TOKEN", false],
  ["npm.acme.test", "AWS_SECRET_ACCESS_KEY", false],
  ["npm.acme.test", "API_KEY", false],
])("a project's .npmrc that gives %s the variable %s: %s", async (host, variable, isSent) => {
  const root = projectWith(`//${host}/:_authToken=${named(variable)}`);
  expect(await loginsSent(root, host, ["/zod"], { [variable]: KEY })).toEqual([isSent ? `Bearer ${KEY}` : undefined]);
});

test("a link to another project's .npmrc gives no login", async () => {
  const [theirs, root] = [projectWith(`//reg.test/:_authToken=${KEY}`), folder()];
  symlinkSync(join(theirs, ".npmrc"), join(root, ".npmrc"));
  expect(await loginsSent(theirs, "reg.test", ["/zod"])).toEqual([`Bearer ${KEY}`]);
  expect(await loginsSent(root, "reg.test", ["/zod"])).toEqual([undefined]);
});

test("the login goes with packages, and not to the account's own pages", async () => {
  const sent = (...paths) => loginsSent(projectWith(`//reg.test/:_authToken=${KEY}`), "reg.test", paths);
  expect(await sent("/user/-/user-1.0.0.tgz", "/api/npm/all/auth/-/auth-1.0.0.tgz")).not.toContain(undefined);
  const pages = ["/-/npm/v1/tokens", "/-/npm/v1/%75ser", "/-/user/org.couchdb.user:sam", "/api/npm/all/auth/acme"];
  expect(await sent(...pages)).toEqual(pages.map(() => undefined));
});
