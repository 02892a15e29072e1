// Usage: tsx bench/scan/compare.ts PYTHON FOLDER, after write_checkpoints.py has filled the folder.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { scanModelFile } from "../../src/assurance/scan/models/index.ts";

interface Result {
  readonly verdict: string;
  readonly ms: number;
}

const ROUNDS = 3;
const [python, folder] = process.argv.slice(2);
if (python === undefined || folder === undefined) throw new Error("usage: compare.ts PYTHON FOLDER");

const ours = async (path: string): Promise<Result> => {
  const start = performance.now();
  const item = await scanModelFile(path);
  const ms = performance.now() - start;
  if (item?.findings.some(({ severity }) => severity === "high")) return { verdict: "dangerous", ms };
  if (item?.findings.length) return { verdict: "suspicious", ms };
  return { verdict: item === undefined || item.notScanned ? "not scanned" : "clean", ms };
};

const theirs = (paths: readonly string[]): Result[] => {
  const script = fileURLToPath(new URL("run_picklescan.py", import.meta.url));
  return JSON.parse(execFileSync(python, [script, ...paths], { encoding: "utf8" }));
};

/** The results of the rounds follow one another, so one file's are `count` apart. */
const fastest = (results: readonly Result[], count: number): Result[] =>
  results.slice(0, count).map(({ verdict }, file) => ({
    verdict,
    ms: Math.min(...results.filter((_, index) => index % count === file).map(({ ms }) => ms)),
  }));

const total = (results: readonly Result[]): number => results.reduce((sum, { ms }) => sum + ms, 0);

const tally = (results: readonly Result[]): string =>
  [...new Set(results.map(({ verdict }) => verdict))]
    .map((name) => `${results.filter(({ verdict }) => verdict === name).length} ${name}`)
    .join(", ");

for (const group of ["ordinary", "hostile"]) {
  // picklescan reads neither of these formats.
  const names = readdirSync(join(folder, group)).filter((name) => !/\.(?:gguf|safetensors)$/.test(name));
  const paths = Array.from({ length: ROUNDS }, () => names.map((name) => join(folder, group, name))).flat();
  const results: Result[] = [];
  for (const path of paths) results.push(await ours(path));
  const [mine, other] = [fastest(results, names.length), fastest(theirs(paths), names.length)];
  console.log(`${group}\n  sluicegate: ${tally(mine)}\n  picklescan: ${tally(other)}`);
  console.log(`  our time over picklescan's: ${(total(mine) / total(other)).toFixed(2)}`);
  for (const [index, name] of names.entries()) {
    const verdicts = [mine[index]?.verdict, other[index]?.verdict];
    if (verdicts[0] !== verdicts[1]) console.log(`    ${basename(name)}: ${verdicts.join(" / ")}`);
  }
}
