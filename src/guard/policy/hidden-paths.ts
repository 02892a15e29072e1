import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { isOneSlipFrom } from "../../base/slips.ts";
import { contentsOf } from "../workspace/real-place.ts";
import { type Finding, hiddenIn, quoted, SEPARATE } from "./slips.ts";

/** `.env` and `.venv` are one letter apart on purpose. */
const SHORTEST_WITH_A_TYPO = 5;

const isAlike = (written: string, name: string): boolean => {
  const [a, b] = [written.normalize("NFKC").toLowerCase(), name.normalize("NFKC").toLowerCase()];
  const differsInDigits = a.replace(/\d/g, "") === b.replace(/\d/g, "");
  return a === b || (Math.min(a.length, b.length) >= SHORTEST_WITH_A_TYPO && !differsInDigits && isOneSlipFrom(a, b));
};

/** What is there in place of the first step of the path that is not. */
const nearbyOf = (path: string): string | undefined => {
  const folder = dirname(path);
  if (folder === path) return undefined;
  if (!existsSync(folder)) return nearbyOf(folder);
  return contentsOf(folder).find((each) => isAlike(basename(path), basename(each)));
};

const inHiddenPath = (entry: string, project: string): string | undefined => {
  const placeOf = (path: string): string => resolve(project, path.replace(/^~(?=$|\/)/, homedir()));
  if (existsSync(placeOf(entry))) return undefined;
  const isSeveral =
    /[,;，；、]| [-/~.]/.test(entry) ||
    entry.split(/ +/).some((piece) => piece !== entry && existsSync(placeOf(piece)));
  const nearby = nearbyOf(placeOf(entry));
  if (hiddenIn(entry)) return hiddenIn(entry);
  if (isSeveral) return `this is read as one path, but looks like several\n${SEPARATE}`;
  if (/^~[^/]|^～|[$%{\\]/.test(entry))
    return "this is not expanded\nwrite the path out, with / and perhaps ~/ at its start";
  return (
    nearby &&
    `${quoted(entry)} hides nothing, but there is ${quoted(nearby)}\ncorrect the spelling, or create what you named`
  );
};

/** A path under `sandbox.hide` need not exist yet, so one that was mistyped would hide nothing, in silence. */
export const slipsInHiddenPaths = (paths: readonly string[] = [], project: string): Finding[] =>
  paths.map((entry, index) => [["sandbox", "hide", index], inHiddenPath(entry, project)]);
