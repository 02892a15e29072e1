import { existsSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { contentsOf, isVirtual } from "../places.ts";
import { allOf, fetching, listing, reading, type Step, writing } from "../steps.ts";
import { argumentsOf, type Invocation, type Program } from "./program.ts";

const PRINTED = /(?:\d+|\$|\/[^/\\[\n]*\/)/.source;
const SED_PRINT = new RegExp(`^(?:${PRINTED}(?:,${PRINTED})?p;?)+$`);
const SED_SUBSTITUTE = /^s([/|#])(?:(?:(?!\1)[^\\\n]|\\.)*\1){2}[g\d]*$/;

const isFolder = ({ scene }: Invocation, path: string): boolean => {
  try {
    return statSync(String(reading(scene, path).args.path)).isDirectory();
  } catch {
    return false;
  }
};

/** Any word may be a file, also the value of an option, so each is tried as one. */
const readsOf = (invocation: Invocation, args = invocation.args): Step[] => {
  const { scene } = invocation;
  const paths = args
    .flatMap((arg) => (arg.startsWith("-") ? [arg.replace(/^--[\w-]+=|^-\w/, ""), arg] : arg))
    .filter(Boolean);
  const steps = paths.map((path) => reading(scene, path, isFolder(invocation, path)));
  return [
    listing(scene.cwd),
    ...steps.filter(
      ({ tool, args: { path } }) => tool !== "file.read" && (existsSync(String(path)) || isVirtual(String(path))),
    ),
  ];
};

const reader =
  (unless?: RegExp): Program =>
  (invocation): Step[] | undefined =>
    unless && invocation.args.some((arg) => unless.test(arg)) ? undefined : readsOf(invocation);

/** With no path it searches the folder that it is in. What it finds in a secret file is recognised only if shown whole. */
const searcher =
  (opensHidden: RegExp, unless?: RegExp): Program =>
  (invocation): Step[] | undefined => {
    const { args, scene, isShownAsItIs } = invocation;
    if (unless && args.some((arg) => unless.test(arg))) return undefined;
    const pattern = args.some((arg) => /^-\w*[ef]|^--(?:reg|file)/.test(arg))
      ? -1
      : args.findIndex((arg) => !arg.startsWith("-"));
    const others = args.filter((_, index) => index !== pattern);
    const named = others.filter((arg) => isFolder(invocation, arg));
    const folders = named.length > 0 ? named : ["."];
    const hidden = isShownAsItIs || !args.some((arg) => opensHidden.test(arg)) ? [] : folders;
    const inside = hidden.flatMap((folder) => contentsOf(resolve(scene.cwd, folder), false));
    return [...readsOf(invocation, [...others, ...inside]), ...folders.map((folder) => reading(scene, folder, true))];
  };

const lister =
  (unless?: RegExp): Program =>
  ({ args, scene }): Step[] | undefined =>
    unless && args.some((arg) => unless.test(arg)) ? undefined : [listing(scene.cwd)];

const changer =
  (known: string): Program =>
  ({ args, scene, script }): Step[] | undefined =>
    argumentsOf(args, known)?.operands.map((path) => writing(scene, path, script));

const copier =
  (known: string, removes: boolean): Program =>
  (invocation): Step[] | undefined => {
    const { scene, script, args } = invocation;
    const [to, ...sources] = argumentsOf(args, known)?.operands.toReversed() ?? [];
    if (to === undefined) return undefined;
    return [
      ...readsOf(invocation, sources),
      ...sources.flatMap((source) => [
        writing(scene, isFolder(invocation, to) ? `${to}/${basename(source)}` : to, script),
        // The folder may be made by an earlier command of the same script.
        writing(scene, `${to}/${basename(source)}`, script),
        ...(removes ? [writing(scene, source, script)] : []),
      ]),
    ];
  };

const sed: Program = (invocation) => {
  const { args, scene, script } = invocation;
  const parsed = argumentsOf(args, "n E i");
  const [expression = "", ...files] = parsed?.operands ?? [];
  // In "-in" the rest is a suffix for the backup.
  if (!(SED_PRINT.test(expression) || SED_SUBSTITUTE.test(expression)) || args.some((arg) => /^-\w*i./.test(arg)))
    return undefined;
  if (parsed?.given("i").length === 0) return readsOf(invocation, files);
  return [...readsOf(invocation, files), ...files.map((file) => writing(scene, file, script))];
};

const curl: Program = ({ args, scene, script }) => {
  const parsed = argumentsOf(args, "s S L f i I silent show-error location fail head m= max-time= o= output=");
  if (parsed === undefined || parsed.operands.some((url) => /[{[]/.test(url))) return undefined;
  const saved = parsed.given("o", "output").filter((file) => file !== "/dev/null");
  return allOf([...parsed.operands.map(fetching), ...saved.map((file) => writing(scene, file, script))]);
};

const each = (names: string, program: Program): [string, Program][] => names.split(" ").map((name) => [name, program]);

export const UTILITIES = new Map<string, Program>([
  ...each("echo true false pwd sleep basename dirname tr whoami uname", () => []),
  ...each("printf test [", ({ args }) => (args.some((arg) => /^-[vR]|%[^sd]/.test(arg)) ? undefined : [])),
  ["date", ({ args }): Step[] | undefined => (args.every((arg) => /^(?:\+|-u$)/.test(arg)) ? [] : undefined)],
  ...each("ls du stat which realpath", lister()),
  ["tree", lister(/^-\w*[oR]/)],
  ["find", lister(/^-(?:exec|ok|delete|fprint|fls|files0)/)],
  ...each("cat head tail wc nl cut cmp diff", reader()),
  ...each("grep egrep", searcher(/^-\w*[rRd]|^--(?:rec|der|dir)/)),
  ["rg", searcher(/^-\w*[u.g]|^--(?:hidden|no-ignore|unr|i?glob)/, /^--(?:pre(?:=|$)|hostname-bin|search-zip)|^-\w*z/)],
  ["jq", reader(/\benv\b|\$ENV|^-\w*f|^--from-file|\b(?:import|include)\b/)],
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
