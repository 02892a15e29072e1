import { appendFileSync, chmodSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { action as pin } from "../../src/cli/commands/pin.ts";
import { action as sign } from "../../src/cli/commands/sign.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { provenanceOf } from "../../src/guard/supply/provenance.ts";
import { put } from "../sandbox/support.ts";
import { file, folder } from "../support/files.ts";
import { captured, project } from "./support.ts";

const newKey = async (path = join(folder(), "key.jwk")) => {
  const { stdout } = await captured(() => sign(undefined, { newKey: path, json: true }));
  return { path, key: JSON.parse(stdout).key };
};

const signed = async () => {
  const { path, key } = await newKey();
  const place = project({ publishers: [{ name: "Acme", key }] });
  const signWith = (other = path) => captured(() => sign(place.skill, { key: other }));
  await signWith();
  const verify = () => captured(() => sign(place.skill, { verify: true, policy: place.policy }));
  const state = async () => (await provenanceOf(place.skill, "skill", loadPolicy(place.policy))).state;
  return { ...place, signWith, verify, state, at: (name) => join(place.skill, name) };
};

const STYLE = "references/style.md";

test.each([
  ["a changed file", (at) => appendFileSync(at(STYLE), "!"), `${STYLE} changed`],
  ["an added, hidden file", (at) => put(at(".git/run.sh"), "true"), ".git/run.sh added"],
  ["an added file named as a signature", (at) => put(at("references/sluicegate.sig"), "x"), "sluicegate.sig added"],
  ["a removed file", (at) => rmSync(at(STYLE)), `${STYLE} removed`],
  ["a renamed file", (at) => renameSync(at(STYLE), at("style.md")), "style.md added"],
  ["an added link", (at) => symlinkSync(folder(), at("more")), "more added"],
  [
    "a link to the same bytes",
    (at) => {
      rmSync(at(STYLE));
      symlinkSync(file("style.md", "Be brief.\n"), at(STYLE));
    },
    `${STYLE} changed`,
  ],
  ["a damaged signature", (at) => put(at("sluicegate.sig"), "x"), "not a signature"],
])("verification catches %s", async (_name, tamper, cause) => {
  const { at, verify, state } = await signed();
  expect(await verify()).toMatchObject({ status: 0, stdout: expect.stringContaining("signed by Acme") });
  tamper(at);
  expect(await verify()).toMatchObject({ status: 1, stdout: expect.stringContaining(cause) });
  expect(await state()).toBe("bad-signature");
});

test("a stranger's signature counts for nothing, even under the publisher's key id", async () => {
  const { at, signWith, state } = await signed();
  const parts = () => readFileSync(at("sluicegate.sig"), "utf8").split(".");
  const [header] = parts();
  await signWith((await newKey()).path);
  expect(await state()).toBe("unknown");
  put(at("sluicegate.sig"), [header, ...parts().slice(1)].join("."));
  expect(await state()).toBe("bad-signature");
});

test("a pin holds one version, although the publisher signs another", async () => {
  const { at, signWith, state, accept, lock } = await signed();
  await accept();
  appendFileSync(at(STYLE), "!");
  await signWith();
  expect(await state()).toBe("changed");
  rmSync(lock);
  expect(await state()).toBe("signed");
});

test("`pin --yes` does not accept what was changed after signing", async () => {
  const { at, policy, skill, signWith } = await signed();
  const accept = () => captured(() => pin([], { policy, skill: [skill], yes: true }));
  appendFileSync(at(STYLE), "!");
  expect(await accept()).toMatchObject({ status: 1, stdout: expect.stringContaining("since Acme signed it") });
  await signWith();
  expect((await accept()).status).toBe(0);
});

test("a private key is its owner's alone, and is never replaced or published", async () => {
  const { path } = await newKey();
  const { skill } = project();
  expect(statSync(path).mode & 0o777).toBe(0o600);
  await expect(newKey(path)).rejects.toThrow("exists already");
  await expect(sign(skill, { key: (await newKey(join(skill, "key"))).path })).rejects.toThrow("would be published");
  symlinkSync(path, join(skill, "link"));
  await expect(sign(skill, { key: path })).rejects.toThrow("link is a link");
  chmodSync(path, 0o644);
  await expect(sign(skill, { key: path })).rejects.toThrow("chmod 600");
});
