import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { isVirtual } from "../../../guard/workspace/real-place.ts";
import { secretBelow } from "../searches.ts";
import { allOf, fetching, listing, reading, type Step, writing } from "../steps.ts";
import { argumentsOf, type Invocation, type Program, valuesIn } from "./program.ts";

const PRINTED = /(?:\d+|\$|\/[^/\\[\n]*\/)/.source;
const SED_PRINT = new RegExp(`^(?:${PRINTED}(?:,${PRINTED})?p;?)+$`);
const SED_SUBSTITUTE = /^s([/|#])(?:(?:(?!\1)[^\\\n]|\\.)*\1){2}[g\d]*$/;

/** Of grep and rg: any long option may, and these short ones do. */
const TAKES_VALUE = /^--[\w-]+$|^-[a-zA-Z]*[efgmtdjABCDMT]$/;

const isFolder = ({ around }: Invocation, path: string): boolean => {
  try {
    return statSync(String(reading(around, path).args.path)).isDirectory();
  } catch {
    return false;
  }
};

/** Any word may be a file, also the value of an option, so each is tried as one. */
const readsOf = (invocation: Invocation, args = invocation.args): Step[] => {
  const { around } = invocation;
  const paths = args.flatMap(valuesIn).filter(Boolean);
  const steps = paths.map((path) => reading(around, path, isFolder(invocation, path)));
  return [
    listing(around.cwd),
    ...steps.filter(
      ({ tool, args: { path } }) => tool !== "file.read" && (existsSync(String(path)) || isVirtual(String(path))),
    ),
  ];
};

const reader =
  (unless?: RegExp): Program =>
  (invocation): Step[] | undefined =>
    unless && invocation.args.some((arg) => unless.test(arg)) ? undefined : readsOf(invocation);

/** Where the word is that is surely a search's pattern, and no file. */
const patternAt = ({ args, unordered }: Invocation): number => {
  const first = args.findIndex((arg) => !/^-(?!-?$)/.test(arg));
  const at = args[first] === "--" ? first + 1 : first;
  const isUnsure =
    args.some((arg) => /^-\w*[ef]|^--(?:reg|file)|^--[\w-]+-(?:f\w*)$/.test(arg)) || unordered.has(args[at] ?? "");
  return isUnsure ? -1 : at;
};

/** With no path it searches the folder that it is in. What it finds in a secret file is recognised only if shown whole. */
const searcher =
  (opensHidden: RegExp, followsLinks: RegExp, unless?: RegExp): Program =>
  (invocation): Step[] | undefined => {
    const { args, around, isShownAsItIs } = invocation;
    const has = (option: RegExp): boolean => args.some((arg) => option.test(arg));
    if (unless && has(unless)) return undefined;
    const pattern = patternAt(invocation);
    const others = args.filter((_, index) => index !== pattern);
    const named = others.filter((arg) => isFolder(invocation, arg));
    // A folder's name may be an option's value or the pattern, and then it is this folder that is searched.
    const operands = args.filter((arg, index) => !arg.startsWith("-") && !TAKES_VALUE.test(args[index - 1] ?? ""));
    const hasPath = operands.slice(has(/^-\w*[ef]|^--(?:reg|file)/) ? 0 : 1).some((arg) => named.includes(arg));
    const folders = hasPath ? named : [...named, "."];
    const reach = { reshaped: !isShownAsItIs && has(opensHidden), followsLinks: has(followsLinks) };
    return [
      ...readsOf(invocation, others),
      ...folders.flatMap((folder) => [reading(around, folder, true), ...secretBelow(around, folder, reach)]),
    ];
  };

/** It prints the files in a folder that it is given. */
const diff: Program = (invocation) => {
  const { args, around, isShownAsItIs } = invocation;
  const folders = args.flatMap(valuesIn).filter((arg) => arg !== "" && isFolder(invocation, arg));
  // Many of its options cut lines short.
  const reshaped = !isShownAsItIs || args.some((arg) => /^-(?![ruq]+$)/.test(arg));
  return [
    ...readsOf(invocation),
    ...folders.flatMap((folder) => secretBelow(around, folder, { reshaped, followsLinks: true })),
  ];
};

const lister =
  (unless?: RegExp): Program =>
  ({ args, around }): Step[] | undefined =>
    unless && args.some((arg) => unless.test(arg)) ? undefined : [listing(around.cwd)];

const changer =
  (known: string): Program =>
  ({ args, around, script }): Step[] | undefined =>
    argumentsOf(args, known)?.operands.map((path) => writing(around, path, script));

const copier =
  (known: string, removes: boolean): Program =>
  (invocation): Step[] | undefined => {
    const { around, script, args } = invocation;
    const [to, ...sources] = argumentsOf(args, known)?.operands.toReversed() ?? [];
    if (to === undefined || invocation.unordered.has(to)) return undefined;
    return [
      ...readsOf(invocation, sources),
      ...sources.flatMap((source) => [
        writing(around, isFolder(invocation, to) ? `${to}/${basename(source)}` : to, script),
        // The folder may be made by an earlier command of the same script.
        writing(around, `${to}/${basename(source)}`, script),
        ...(removes ? [writing(around, source, script)] : []),
      ]),
    ];
  };

const sed: Program = (invocation) => {
  const { args, around, script } = invocation;
  const parsed = argumentsOf(args, "n E i");
  const [expression = "", ...files] = parsed?.operands ?? [];
  // In "-in" the rest is a suffix for the backup.
  if (!(SED_PRINT.test(expression) || SED_SUBSTITUTE.test(expression)) || args.some((arg) => /^-\w*i./.test(arg)))
    return undefined;
  if (invocation.unordered.has(expression)) return undefined;
  if (parsed?.given("i").length === 0) return readsOf(invocation, files);
  // BSD's sed takes the word after -i for a suffix, and the next for its script.
  if (process.platform !== "linux") return undefined;
  return [...readsOf(invocation, files), ...files.map((file) => writing(around, file, script))];
};

const curl: Program = ({ args, around, script }) => {
  const parsed = argumentsOf(args, "s S L f i I silent show-error location fail head m= max-time= o= output=");
  if (parsed === undefined || parsed.operands.some((url) => /[{[]/.test(url))) return undefined;
  const saved = parsed.given("o", "output").filter((file) => file !== "/dev/null");
  return allOf([...parsed.operands.map(fetching), ...saved.map((file) => writing(around, file, script))]);
};

const each = (names: string, program: Program): [string, Program][] => names.split(" ").map((name) => [name, program]);

export const UTILITIES = new Map<string, Program>([
  ...each("echo true false pwd sleep basename dirname tr whoami uname", () => []),
  ...each("printf test [", ({ args }) => (args.some((arg) => /^-[vR]|%[^sd]/.test(arg)) ? undefined : [])),
  ["date", ({ args }): Step[] | undefined => (args.every((arg) => /^(?:\+|-u$)/.test(arg)) ? [] : undefined)],
  ...each("ls stat which realpath", lister()),
  // Given a list of files, these two print its lines.
  [
    "du",
    (invocation): Step[] | undefined =>
      (invocation.args.some((arg) => arg.startsWith("--f")) ? reader() : lister())(invocation),
  ],
  ["tree", lister(/^-\w*[oR]|^--(?:from|h(?:in|ou)|info|opt)/)],
  ["find", lister(/^-(?:exec|ok|delete|fprint|fls|files0)/)],
  ...each("cat head tail wc nl cut cmp", reader()),
  ["diff", diff],
  ...each("grep egrep", searcher(/^-\w*[rRd]|^--(?:rec|der|dir)/, /^-\w*R|^--der/)),
  [
    "rg",
    searcher(
      /^-\w*[u.g]|^--(?:hidden|no-ignore|unr|i?glob)/,
      /^-\w*L|^--follow/,
      /^--(?:pre(?:=|$)|hostname-bin|search-zip)|^-\w*z/,
    ),
  ],
  ["jq", reader(/\b(?:env|ENV)\b|^-\w*f|^--from-file|\b(?:import|include)\b/)],
  ["sort", reader(/^--|^-\w*[oT]/)],
  ["uniq", ({ args }): Step[] | undefined => (argumentsOf(args, "c d u i")?.operands.length === 0 ? [] : undefined)],
  ["sed", sed],
  ["mkdir", changer("p")],
  ["touch", changer("")],
  ["tee", changer("a")],
  ["rm", changer("r R f")],
  ["rmdir", changer("")],
  ["cp", copier("f", false)],
  ["mv", copier("f", true)],
  ["curl", curl],
]);
