import { lstatSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { hasCode } from "../../base/errors.ts";
import { decodingsOf, itemsOf, MAX_PINNED_VALUES } from "../../kernel/ceiling.ts";
import type { Grant } from "../../kernel/grant.ts";
import { type JsonObject, own } from "../../kernel/json.ts";
import { hasScheme } from "../../kernel/kinds.ts";

const MAX_HOPS = 40;
const NOTHING_THERE = ["ENOENT", "ENOTDIR", "ENAMETOOLONG"];

const namesIn = (path: string): string[] => path.slice(parse(path).root.length).split(sep === "/" ? "/" : /[\\/]/);

/** Unlike realpath, it also follows a link to a file that does not exist yet, as a write would. */
const follow = (path: string): string => {
  const ahead = namesIn(path).reverse();
  let at = parse(path).root;
  for (let hops = 0, name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    const next = join(at, name);
    try {
      if (!lstatSync(next).isSymbolicLink()) {
        at = next;
        continue;
      }
    } catch (error) {
      if (ahead.includes("..") || !NOTHING_THERE.some((code) => hasCode(error, code))) throw error;
      return resolve(next, `.${sep}${ahead.reverse().join(sep)}`);
    }
    if (++hops > MAX_HOPS) throw new RangeError("a loop of links");
    const target = readlinkSync(next);
    if (isAbsolute(target)) at = parse(target).root;
    ahead.push(...namesIn(target).reverse());
  }
  return at;
};

/** Where the text leads, spelled as it was (a URL, from home, relative or absolute), or undefined if no link is on the way. */
const realPathOf = (text: string, folder: string): string | undefined => {
  const isUrl = /^file:/i.test(text);
  if (!isUrl && hasScheme(text)) return undefined;
  const lead = /^[~.]\//.exec(text)?.[0] ?? "";
  const base = follow(resolve(lead === "~/" ? homedir() : folder));
  const path = isUrl ? fileURLToPath(text) : resolve(base, lead === "~/" ? `.${text.slice(1)}` : text);
  const real = follow(path);
  if (real === path) return undefined;
  if (isUrl) return pathToFileURL(real).href;
  return isAbsolute(text) ? real : lead + relative(base, real);
};

/** Any pinned text may be a path, since a token carries no contracts. */
export const realPathsFor = (
  grants: readonly Grant[],
  args: JsonObject,
  folder: string,
): Map<string, string | null> => {
  const pinned = new Set(grants.flatMap((grant) => Object.keys(grant.args ?? {})));
  const texts = [...pinned]
    .flatMap((argument) => itemsOf(own(args, argument) ?? null).slice(0, MAX_PINNED_VALUES))
    .flatMap((item) => (typeof item === "string" ? decodingsOf(item) : []));
  const found = new Map<string, string | null>();
  for (const text of new Set(texts)) {
    try {
      const real = realPathOf(text, folder);
      if (real !== undefined) found.set(text, real);
    } catch {
      found.set(text, null);
    }
  }
  return found;
};
