import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createGuard } from "../../src/index.ts";
import { file, repo } from "../support/files.ts";

const subcodes = /ErrorSubcode =([^;]*);/.exec(readFileSync(repo("src/base/errors.ts"), "utf8"))[1].match(/[\w-]+/g);

test("the manual explains every subcode, and the source uses each", () => {
  const explained = readFileSync(repo("docs/errors.md"), "utf8")
    .split("| `subcode` ")[1]
    .match(/^\|[^|]*/gm)
    .join()
    .match(/(?<=`)[\w-]+(?=`)/g);
  expect(explained.toSorted()).toEqual(subcodes.toSorted());
  const sources = readdirSync(repo("src"), { recursive: true }).filter((name) => /(?<!errors)\.ts$/.test(name));
  const source = sources.map((name) => readFileSync(repo(`src/${name}`), "utf8")).join();
  expect(subcodes.filter((subcode) => !new RegExp(`[/"]${subcode}["\`]`).test(source))).toEqual([]);
});

test.each([
  [() => "/no/such/policy.yaml", "missing-file"],
  [() => file("p.yaml", Buffer.from([0xff])), "not-utf8"],
  [() => file("p.yaml", "version: ["), "syntax"],
  [() => file("p.yaml", "version: 2"), "invalid"],
  [() => file("p.yaml", "#".repeat(2_000_001)), "too-large"],
])("a program can tell one fault of a policy from another: %2$s", (policy, subcode) =>
  expect(createGuard({ policy: policy() })).rejects.toMatchObject({ code: "policy", subcode }),
);
