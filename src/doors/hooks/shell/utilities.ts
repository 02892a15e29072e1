import { basename } from "node:path";
import { secretsSearched } from "../searches.ts";
import { allOf, fetching, isFolder, listing, reading, type Step, writing } from "../steps.ts";
import { type Parsed, type Program, picksFields, withOptions } from "./program.ts";

const FIND_OPTION = /^-(?:i?name|i?path|type|m(?:ax|in)depth|not|o|a|prune|print|size|mtime|newer|empty)$/;
const SEARCH_OPTIONS = `-n -i -l -c -w -x -v -o -q -F -H -e: -A: -B: -C: -m: --color=never --line-number --ignore-case`;

const lists = ({ around }: Pick<Parsed, "around">): Step[] => [listing(around.cwd)];
const changes = ({ around, operands, script }: Parsed): Step[] => operands.map((path) => writing(around, path, script));

/** On a Mac, all that follows the first operand is a file, also what looks like an option's value. */
const reads = ({ around, args, operands }: Parsed, files = operands): Step[] | undefined => {
  const all = [...files, ...args.slice(operands.length > 0 ? args.indexOf(operands[0] ?? "") + 1 : args.length)];
  const secrets = all.map((file) => reading(around, file)).filter(({ tool }) => tool !== "file.read");
  return files.some((file) => isFolder(around, file)) ? undefined : [listing(around.cwd), ...secrets];
};

/** For a program whose first operand is a script of its own. */
const readsWith =
  (isKnown: (script: string) => boolean) =>
  (parsed: Parsed): Step[] | undefined =>
    isKnown(parsed.operands[0] ?? "") ? reads(parsed, parsed.operands.slice(1)) : undefined;

const searches = ({ around, operands, given }: Parsed, descends: boolean, opensIgnored: boolean): Step[] => {
  const patterns = given("-e").length > 0 ? given("-e") : operands.slice(0, 1);
  const named = operands.slice(given("-e").length > 0 ? 0 : 1);
  const search = {
    paths: named.length === 0 && descends ? ["."] : named,
    patterns: given("-v").length > 0 ? [""] : patterns,
    globs: given("--include", "-g", "--glob"),
    opensIgnored,
  };
  return [listing(around.cwd), ...secretsSearched(around, search)];
};

const copies = ({ around, script, operands: [from, to, ...more] }: Parsed): Step[] | undefined => {
  if (from === undefined || to === undefined || more.length > 0 || isFolder(around, from)) return undefined;
  // The folder may be made earlier in the script.
  const targets = [`${to}/${basename(from)}`, ...(isFolder(around, to) ? [] : [to])];
  return [reading(around, from), ...targets.map((path) => writing(around, path, script))];
};

export const UTILITIES = new Map<string, Program>(
  Object.entries<Program>({
    echo: () => [],
    ...Object.fromEntries(["true", "false", "pwd", "sleep", "whoami"].map((name) => [name, withOptions("", () => [])])),
    tr: withOptions("-d -s", () => []),
    uniq: withOptions("-c -d -u -i", ({ operands }) => (operands.length === 0 ? [] : undefined)),
    ls: withOptions("-l -a -A -h -t -r -R -d -S -F -9", lists),
    which: withOptions("-a", lists),
    du: withOptions("-s -h -d:", lists),
    tree: withOptions("-a -d -L: -I:", lists),
    find: (call) => (call.args.every((arg) => !arg.startsWith("-") || FIND_OPTION.test(arg)) ? lists(call) : undefined),
    cat: withOptions("-n", reads),
    nl: withOptions("-ba", reads),
    head: withOptions("-9 -n: -c:", reads),
    tail: withOptions("-9 -n: -c:", reads),
    wc: withOptions("-l -w -c", reads),
    cut: withOptions("-d: -f: -c:", reads),
    sort: withOptions("-n -r -u -h -V -k: -t:", reads),
    diff: withOptions("-u -q -w", reads),
    sed: withOptions(
      "-n",
      readsWith((script) => /^(?:\d+(?:,(?:\d+|\$))?p(?:;|$))+$/.test(script)),
    ),
    jq: withOptions("-r -c", readsWith(picksFields)),
    grep: withOptions(`${SEARCH_OPTIONS} -r -E -h -I -s --include: --exclude-dir:`, (parsed) =>
      searches(parsed, parsed.given("-r").length > 0, true),
    ),
    rg: withOptions(`${SEARCH_OPTIONS} -S -t: --type: -g: --glob: --files --hidden`, (parsed) =>
      parsed.given("--files").length > 0 ? lists(parsed) : searches(parsed, true, false),
    ),
    mkdir: withOptions("-p", changes),
    touch: withOptions("", changes),
    rm: withOptions("-r -f", changes),
    cp: withOptions("-f", copies),
    mv: withOptions("-f", (parsed) =>
      allOf([copies(parsed), changes({ ...parsed, operands: parsed.operands.slice(0, 1) })]),
    ),
    // With no -L: a redirect could lead anywhere. Brackets and braces would make several addresses of one.
    curl: withOptions("-s -S -f -i -I -m: --silent --fail --head --max-time:", ({ operands }) =>
      allOf(operands.map((url) => (/[{[]/.test(url) ? undefined : fetching(url)))),
    ),
  }),
);
