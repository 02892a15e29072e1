import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";
import ts from "typescript";
import { expect, test } from "vitest";
import { CASES, outcomesOf } from "../plan/label-cases.ts";
import { compareRuns, PROPERTIES } from "../plan/noninterference.ts";
import { repo } from "../support/files.ts";

// Takes each label join out of the interpreter in turn, and requires a test of `npm test` to notice.

const mutantsOf = (path) => {
  const text = readFileSync(path, "utf8");
  const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const mutants = [];
  const visit = (node) => {
    const name = ts.isCallExpression(node) ? node.expression.getText() : "";
    const args = node.arguments?.map((each) => each.getText());
    const replacements = {
      join: () => args,
      raise: () => [args[0]],
      deepLabel: () => [`${args[0]}.label`, `${args[0]}.inner`],
      joinAll: () => node.arguments[0].elements.map((each) => `joinAll([${each.getText()}])`),
      scalar: () => (args[1] === "PUBLIC" ? [] : [`scalar(${args[0]}, PUBLIC)`]),
      labelled: () => (args[1] === "PUBLIC" ? [] : [`labelled(${args[0]}, PUBLIC)`]),
      container: () => args.slice(1).map((_, index) => `container(${args.with(index + 1, "PUBLIC")})`),
    };
    for (const replacement of Object.hasOwn(replacements, name) ? replacements[name]() : []) {
      const line = source.getLineAndCharacterOfPosition(node.getStart()).line + 1;
      const contents = `${text.slice(0, node.getStart())}(${replacement})${text.slice(node.getEnd())}`;
      mutants.push({
        path,
        contents,
        name: `${path.split("/").at(-1)}:${line} ${node.getText()} → ${replacement}`.replace(/\s+/g, " "),
      });
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return mutants;
};

const kernelWith = async (mutant) => {
  const swap = {
    name: "mutant",
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.ts$/ }, ({ path }) =>
        path === mutant?.path ? { contents: mutant.contents, loader: "ts" } : undefined,
      ),
  };
  const { outputFiles } = await build({
    entryPoints: [repo("test/plan/kernel.ts")],
    bundle: true,
    write: false,
    platform: "node",
    format: "cjs",
    plugins: [swap],
    logLevel: "silent",
  });
  const module = { exports: {} };
  new Function("module", "require", outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
};

const caughtBy = (kernel, plans) => {
  const caught = [];
  for (let seed = 0; seed < plans && caught.length === 0; seed++)
    if (compareRuns(kernel, seed).leak) caught.push("noninterference");
  const fails = ([code, expected]) =>
    !/^too-/.test(expected) &&
    Object.values(PROPERTIES).some((levels) => !outcomesOf(kernel, code, levels).includes(expected));
  return Object.values(CASES).flat().some(fails) ? [...caught, "table"] : caught;
};

test("taking out any one label join makes a test fail", async () => {
  expect(caughtBy(await kernelWith(undefined), 1000)).toEqual([]);
  const mutants = ["interpret", "value"].flatMap((name) => mutantsOf(repo(`src/kernel/plan/${name}.ts`)));
  const results = [];
  for (const mutant of mutants) results.push([mutant.name, caughtBy(await kernelWith(mutant), 20_000)]);
  const byPlans = results.filter(([, caught]) => caught.includes("noninterference")).length;
  console.log(`${mutants.length} mutants, ${byPlans} caught by generated plans alone`);
  expect(results.filter(([, caught]) => caught.length === 0).map(([name]) => name)).toEqual([]);
  expect(byPlans).toBeGreaterThan(40);
});
