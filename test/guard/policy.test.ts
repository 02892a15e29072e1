import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { policyJsonSchema } from "../../src/guard/policy/schema.ts";
import { file, repo } from "../support/files.ts";

const CLEAN = `version: 1
user: [Sam@Example.com]
tools:
  mail:
    effect: send
    args: { to: { role: destination, kind: email }, body: content }
  reply:
    effect: send
    args: { to: { role: destination, kind: email }, body: content }
`;
const ANCHORED = `version: 1
user: [Sam@Example.com]
tools:
  mail: &mail
    effect: send
    args: { to: { role: destination, kind: email }, body: content }
  reply: { <<: *mail }
`;
const send = { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" } };
const AS_JSON = JSON.stringify(
  { version: 1, user: ["Sam@Example.com"], tools: { mail: send, reply: send } },
  null,
  "\t",
);

const load = (text) => ({ ...loadPolicy(file("sluicegate.yaml", text)), project: "" });

describe("a policy as people save it", () => {
  test.each([
    ["a BOM", `\ufeff${CLEAN}`],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["no last line break", CLEAN.trimEnd()],
    ["a document marker and comments", `# mine\n---\n${CLEAN}`],
    ["anchors", ANCHORED],
    ["JSON with tabs", AS_JSON],
    ["JSON with a BOM and CRLF", `\ufeff${AS_JSON.replaceAll("\n", "\r\n")}`],
  ])("%s", (_name, text) => {
    expect(load(text)).toEqual({ ...load(CLEAN), file: expect.any(String) });
    expect(load(text).settings.user).toEqual(["sam@example.com"]);
  });

  test("one anchor used by hundreds of tools", () => {
    const uses = Array.from({ length: 300 }, (_, n) => `  tool${n}: *mail\n`).join("");
    expect(load(ANCHORED + uses).contracts.size).toBe(302);
  });
});

describe("an error gives the file, the line, the cause and a fix", () => {
  const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");
  test.each([
    [
      CLEAN.replace("effect: send", "effect: sned"),
      ':5:13 unknown effect "sned"\n  help: use read, fetch, write, send, irreversible or execute',
    ],
    [CLEAN.replace("    effect: send\n", ""), ":4:3 no effect is given\n  help: use read"],
    [CLEAN.replace("args", "arg"), ':6:5 unknown key "arg"\n  help: use effect, args,'],
    [CLEAN.replace("role: destination", "role: dest"), ':6:25 unknown role "dest"'],
    [CLEAN.replace("body: content", "body: text"), ':6:59 unknown role "text"'],
    [CLEAN.replace("kind:", "type:"), ':6:38 unknown key "type"\n  help: use role or kind'],
    [CLEAN.replace("reply", "mail"), ":7:3 this key is given twice"],
    [AS_JSON.replace("reply", "mail"), ":17:3 this key is given twice"],
    [CLEAN.replace("send", "read"), ":6:13 a read has no destination"],
    [
      `${CLEAN}circle: [*@example.com]`,
      ":10:10 *@example.com refers to no anchor\n  help: if it is a pattern, put the value in quotes",
    ],
    [`${CLEAN}deny: [“mail”]`, ":10:8 these quotes are curly"],
    [`${CLEAN}deny: mail`, ':10:7 expected a list for "deny"'],
    [`${CLEAN}grants: [{ tool: pay, args: { to: 0012345 } }]`, ":10:35 0012345 would be read as the number 12345"],
    [
      `${CLEAN}grants: [{ tool: pay, expires: 01/02/2030 }]`,
      ":10:32 this is not one of the allowed forms\n  help: give a date",
    ],
    [`${CLEAN}    returns: { fields: { "[0].id": trusted } }`, ":10:26 this is not a path"],
    [CLEAN.replace("  mail", "\tmail"), ":4:1 this line is indented with a tab"],
    [`${CLEAN}---\nversion: 1`, ":10:1 a second document starts here"],
    ["", ":1:1 the version must be the number 1"],
    [`a0: &a0 x\n${bomb}`, ":1:1 the anchors cannot be expanded"],
    [Buffer.from(`\ufeff${CLEAN}`, "utf16le"), " is not UTF-8 text\n  help: save it as UTF-8"],
    ["#".repeat(2_000_001), " is larger than 2 MB"],
  ])("%#", (text, message) => {
    expect(() => load(text)).toThrow(`sluicegate.yaml${message}`);
  });
});

test("the published JSON Schema is the loader's own", () => {
  expect(JSON.parse(readFileSync(repo("schema/policy.schema.json"), "utf8"))).toEqual(policyJsonSchema());
});
