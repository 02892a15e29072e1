import { mkdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { grantsFrom } from "../../src/cli/token-input.ts";
import { loadPolicy, withContracts } from "../../src/guard/policy/policy.ts";
import { asMeantFor } from "../../src/guard/policy/unlisted-tools.ts";
import { NO_CONTRACT } from "../../src/kernel/contract.ts";
import { glob } from "../../src/kernel/pattern.ts";
import { file, folder } from "../support/files.ts";

const START = `version: 1
tools:
  notes_purge: { effect: irreversible, store: memory, confirm: true }
  get_user: { effect: read }
  mail: { effect: send, args: { to: { role: destination, kind: email }, reply_to: destination, body: content } }
`;
const load = (line) => {
  const project = folder();
  for (const name of ["secrets", "My Files", ".venv"]) mkdirSync(join(project, name));
  return loadPolicy(file("p.yaml", START + line, project));
};
const pin = (args) => `grants: [{ tool: mail, args: { ${args} } }]`;
const contract = (rest) => `  other: { effect: read, ${rest} }`;
const SEVERAL = "looks like several";

test.each([
  ["deny: [wipe drop]", SEVERAL],
  ["deny:\n  - wipe\n    - drop", SEVERAL],
  ["deny:\n  - wipe;drop", SEVERAL],
  ["deny: [wipe、drop]", SEVERAL],
  ["deny: [wi\u00adpe]", "U+00AD"],
  ['deny: ["wipe "]', "ends with a space"],
  ["deny: [ｗipe]", "only looks like"],
  ["deny: [wip\u0435]", "only looks like"],
  ["deny: [wipe|drop]", "not a tool's name"],
  ["deny: [wipe()]", "not a tool's name"],
  ["deny: [notesPurge]", 'does not match "notes_purge"'],
  ["deny: [notes_prge]", 'does not match "notes_purge"'],
  ["deny: [Notes_*]", 'does not match "notes_purge"'],
  ["deny: [notes.*]", 'does not match "notes_purge"'],
  ["deny: [Wipe]\ngrants: [{ tool: wipe }]", 'does not match "wipe"'],
  ["unchecked: [web_*]", "a pattern matches nothing"],
  ["grants: [{ tool: Mail }]", 'does not match "mail"'],
  ["grants:\n  - tool: mail\n    args:\n      to: a@b.test\n      uses: 1", "indent it less"],
  ["  wipe\u200b: { effect: read }", "U+200B"],
  ["  wipe, drop: { effect: read }", SEVERAL],
  ["  wipe_*: { effect: read }", "a pattern matches nothing"],
  ["canaries: [canary-111111 canary-222222]", SEVERAL],
  ["canaries: [canary-111111\u200e]", "U+200E"],
  ["user: [a@b.test c@d.test]", SEVERAL],
  ...["mailto:a@b.test", "a@b.test.", "a@@b.test", "a@b.test|c@d.test"].map((each) => [
    `user: ["${each}"]`,
    "one bare address",
  ]),
  ["user: [<a@b.test>]", "one bare address"],
  ['user: ["*@b.test"]', "a pattern matches nothing"],
  ["callers: { ann: { user: [a@b.test，c@d.test] } }", SEVERAL],
  ['circle: ["*example.com"]', "any domain that ends"],
  ['circle: ["@example.com"]', "matches no address"],
  ["sandbox: { hide: [secrets private] }", SEVERAL],
  ["sandbox: { hide: [Secrets/keys] }", "hides nothing"],
  ["sandbox: { hide: [secrtes] }", "hides nothing"],
  ["sandbox: { hide: [secrets\u00a0] }", "U+00A0"],
  ["sandbox: { hide: [$HOME/keys] }", "not expanded"],
  [contract("returns: { fields: { $.token: { readers: secret } } }"), "would match nothing"],
  [contract("returns: { fields: { items.0.body: untrusted } }"), "would match nothing"],
  [contract("returns: { author: from\u2060 }"), "U+2060"],
  [contract("args: { a，b: target }"), SEVERAL],
  [contract("args: { file: { role: target, kind: Path } }"), 'does not match "path"'],
  [contract("store: memroy"), 'does not match "memory"'],
  [pin("replyTo: null"), 'does not match "reply_to"'],
  [pin("to: a@b.test c@d.test"), SEVERAL],
  ...["007", "1e3", "0x1F", "1.10", "1.5e3", "-007", ".inf", "-12345678901234567890", "~", "[1.0]"].map((value) => [
    pin(`id: ${value}`),
    "would be read as",
  ]),
  ["grants:\n  - tool: mail\n    args:\n      channel: #general", "no value is given"],
  ["  1.10: { effect: read }", "would be read as"],
  [contract("confirm: yes"), "true or false"],
])("%j is refused, with its place and a fix", (line, cause) => {
  expect(() => load(line)).toThrow(cause);
  expect(() => load(line)).toThrow(/^\S+p\.yaml:(?:[6-9]|10):\d+ .*\n {2}help: ./);
});

test.each([
  "deny: [wipe, set_user, notes_*, mcp__db__drop, db/drop, egress.*, 削除, notes_purge]",
  "  Search Web: { effect: read }\ndeny: [Search Web]",
  "  get_users: { effect: execute }\ndeny: [get_users]",
  'circle: ["*@example.com", "*@*.example.com", "https://*.example.com/*", Ann Smith, GB29 NWBK 6016, "#team"]',
  'circle: ["@ann:matrix.org", "@ann@b.test", "git@b.test:r.git", josé@bücher.test, "19:a@thread.v2", J.R. Smith]',
  pin('to: "Acme, Inc.", subject: "Done \u2714\ufe0f", title: "می\u200cروم", script: "a\\r\\nb"'),
  ["cards", "carts"]
    .flatMap((store) =>
      ["read", "write"].map((effect) => `  ${effect}_${store}: { effect: ${effect}, store: ${store} }`),
    )
    .join("\n"),
  "sandbox: { hide: [secrets, My Files, .env, not yet, ~/none] }",
  contract(
    'returns: { fields: { "items[*].First Name": trusted, "*.id": trusted, rates.2024: trusted, $: untrusted } }',
  ),
  `${pin('bcc: null, to: "*@b.test", body: "Hi, all"')}\ndetectors: [{ use: rules, threshold: 0.50 }]`,
])("%j loads", (line) => {
  expect(() => load(line)).not.toThrow();
});

test.each(["", "%YAML 1.1\n---\n"])("yes and a date mean what was typed, after %j", (directive) => {
  const text = `${directive}version: 1\ngrants: [{ tool: t, args: { a: yes, b: 2030-01-31, c: 12:30, d: 1_000, e: 1.5 } }]`;
  const args = { a: "yes", b: "2030-01-31", c: "12:30", d: "1_000", e: 1.5 };
  expect(loadPolicy(file("p.yaml", text)).grants).toEqual([{ tool: "t", args }]);
});

test("a token's grants, and contracts from code, are checked too", () => {
  expect(() => grantsFrom("[{ tool: t, args: { id: 1.10 } }]")).toThrow("would be read as 1.1");
  expect(() => withContracts(load("deny: [Wipe]"), { wipe: { effect: "write" } })).toThrow('does not match "wipe"');
});

const denies = ({ deny }, tool) => deny.some((entry) => glob(entry, tool));

test("one slip in a denied name is refused or still denies, whether or not the tool has a contract", () => {
  const tool = "purge_notes";
  const stray = fc.constantFrom(..." ,，;\u00a0\u200b\ufeff\t-_.xP\u0440", "");
  const property = fc.property(fc.nat(tool.length), fc.nat(1), stray, fc.boolean(), (at, cut, text, listed) => {
    const entry = tool.slice(0, at) + text + tool.slice(at + cut);
    let policy: ReturnType<typeof loadPolicy>;
    try {
      policy = loadPolicy({ version: 1, deny: [entry], tools: listed ? { [tool]: { effect: "write" } } : {} });
    } catch (error) {
      return error.message.startsWith("policy.deny[0]:");
    }
    return denies(asMeantFor(policy, tool, NO_CONTRACT).settings, tool);
  });
  fc.assert(property);
});

test.each([
  ["Wipe", "wipe", true],
  ["Delete-*", "deleteNote", true],
  ["db/wipe", "wipe", true],
  ["wipe", "mcp__db__wipe", true],
  ["Wipe", "mcp__db__wipe", true],
  ["db/Wipe", "wipe", true],
  ["db/wipe", "mcp__db__wipe", true],
  ["delete_*", "mcp__db__delete_note", true],
  ["db/*", "mcp__db__wipe", true],
  ["db/*", "wipe", false],
  ["mcp__db__*", "wipe", false],
  ["db/get_user", "get_users", false],
  ["resources/read", "read", false],
  ["sampling/createMessage", "create_message", false],
  ["get", "prompts/get", false],
  ["delete_*", "deleted_notes", false],
  ["a/wipe", "b/wipe", false],
  ["set_mode", "get_mode", false],
  ["export_v1", "export_v2", false],
  ["get_user", "get_users", false],
])("with %s denied, a call to %s is denied: %s", (entry, tool, denied) => {
  const policy = load(`deny: [${entry}]`);
  expect(denies(policy.settings, tool)).toBe(false);
  expect(denies(asMeantFor(policy, tool, NO_CONTRACT).settings, tool)).toBe(denied);
});

test("a tool whose contract has a slip in its name still asks, if that contract would", () => {
  const asks = (tool) => asMeantFor(load(""), tool, NO_CONTRACT).contract.confirm === true;
  expect(["notes-purge", "Get_User", "wipe"].map(asks)).toEqual([true, false, false]);
});
