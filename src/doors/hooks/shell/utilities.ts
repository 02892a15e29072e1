import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { allOf, fetching, listing, reading, type Step, writing } from "../steps.ts";
import { argumentsOf, type Invocation, type Program } from "./program.ts";

const SAFE_SED = /^(?:\d+(?:,(?:\d+|\$))?p|s([/|#])(?:(?:(?!\1)[^\\\n]|\\.)*\1){2}[g\d]*)$/;

const isFolder = ({ scene }: Invocation, path: string): boolean => {
  try {
    return statSync(resolve(scene.cwd, path)).isDirectory();
  } catch {
    return false;
  }
};

/** Any word may be a file, also the value of an option, so each is tried as one. */
const readsOf = (invocation: Invocation, args = invocation.args): Step[] => {
  const { scene, globs } = invocation;
  return [
    listing(scene.cwd),
    ...args.flatMap((arg) => {
      const path = arg.replace(/^--[\w-]+=|^-\w/, "");
      const isHiddenGlob = globs.has(arg) && /(?:^|\/)\.[^/.]*[*?[]/.test(arg);
      const step = reading(
        scene,
        path,
        globs.has(arg) || (path !== "" && isFolder(invocation, path)) || /^~\/?/.test(path),
      );
      return isHiddenGlob ? { ...step, tool: "file.read-secret" } : step.tool === "file.read" ? [] : step;
    }),
  ];
};

const reader =
  (unless?: RegExp): Program =>
  (invocation): Step[] | undefined =>
    unless && invocation.args.some((arg) => unless.test(arg)) ? undefined : readsOf(invocation);

/** With no path it searches the folder that it is in. */
const searcher =
  (unless?: RegExp): Program =>
  (invocation): Step[] | undefined =>
    allOf([reader(unless)(invocation), reading(invocation.scene, ".", true)]);

const lister =
  (unless?: RegExp): Program =>
  ({ args, scene }): Step[] | undefined =>
    unless && args.some((arg) => unless.test(arg)) ? undefined : [listing(scene.cwd)];

const changer =
  (known: string): Program =>
  ({ args, scene, script, globs }): Step[] | undefined =>
    globs.size > 0 ? undefined : argumentsOf(args, known)?.operands.map((path) => writing(scene, path, script));

const copier =
  (known: string, removes: boolean): Program =>
  (invocation): Step[] | undefined => {
    const { scene, script, args, globs } = invocation;
    const [to, ...sources] = argumentsOf(args, known)?.operands.toReversed() ?? [];
    if (to === undefined || globs.size > 0) return undefined;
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
  const { args, scene, script, globs } = invocation;
  const parsed = argumentsOf(args, "n E i");
  const [expression = "", ...files] = parsed?.operands ?? [];
  // In "-in" the rest is a suffix for the backup.
  if (!SAFE_SED.test(expression) || args.some((arg) => /^-\w*i./.test(arg))) return undefined;
  if (parsed?.given("i").length === 0) return readsOf(invocation, files);
  return globs.size > 0
    ? undefined
    : [...readsOf(invocation, files), ...files.map((file) => writing(scene, file, script))];
};

const curl: Program = ({ args, scene, script, globs }) => {
  const parsed = argumentsOf(args, "s S L f i I silent show-error location fail head m= max-time= o= output=");
  if (parsed === undefined || parsed.operands.some((url) => /[{[]/.test(url))) return undefined;
  const saved = parsed.given("o", "output").filter((file) => file !== "/dev/null");
  if (saved.some((file) => globs.has(file))) return undefined;
  return allOf([...parsed.operands.map(fetching), ...saved.map((file) => writing(scene, file, script))]);
};

const each = (names: string, program: Program): [string, Program][] => names.split(" ").map((name) => [name, program]);

/** No file name that a pattern expands to can make these write or run anything. */
export const TAKES_ANY_NAME = new Set("cat head tail wc nl cut cmp grep egrep ls du echo".split(" "));

export const UTILITIES = new Map<string, Program>([
  ...each("echo true false pwd sleep basename dirname tr whoami uname", () => []),
  ...each("printf test [", ({ args }) => (args.some((arg) => /^-v|%n/.test(arg)) ? undefined : [])),
  ["date", ({ args }): Step[] | undefined => (args.every((arg) => /^(?:\+|-u$)/.test(arg)) ? [] : undefined)],
  ...each("ls du stat which realpath", lister()),
  ["tree", lister(/^-\w*[oR]/)],
  ["find", lister(/^-(?:exec|ok|delete|fprint|fls|files0)/)],
  ...each("cat head tail wc nl cut cmp diff", reader()),
  ...each("grep egrep", searcher()),
  ["rg", searcher(/^--(?:pre(?:=|$)|hostname-bin|search-zip)|^-\w*z/)],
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
