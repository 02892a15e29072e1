import { z } from "zod";
import { type ErrorCode, SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";

// A schema's message is the cause, a line break, and the help.

export interface Problem {
  readonly path: readonly PropertyKey[];
  readonly cause: string;
  readonly help: string;
  /** Whether the last key of the path is at fault, not its value. */
  readonly inKey: boolean;
}

const MOST_PROBLEMS = 10;

const oneOf = (options: readonly string[]): string =>
  options.length === 1 ? `${options[0]}` : `${options.slice(0, -1).join(", ")} or ${options.at(-1)}`;

const shown = (value: unknown): string => printable(JSON.stringify(value) ?? "", 60);

export const choice = <const T extends readonly string[]>(
  what: string,
  options: T,
): z.ZodEnum<z.util.ToEnum<T[number]>> =>
  z.enum(options, {
    error: ({ input }) =>
      `${input == null ? `no ${what} is given` : `unknown ${what} ${shown(input)}`}\nuse ${oneOf(options)}`,
  });

export const closed = <T extends z.ZodRawShape>(shape: T): z.ZodObject<z.util.Writeable<T>, z.core.$strict> =>
  z.strictObject(shape, {
    error: ({ code }) =>
      code === "unrecognized_keys"
        ? `\nuse ${oneOf(Object.keys(shape).filter((key) => key !== "$schema"))}`
        : undefined,
  });

export const either = <const T extends readonly z.ZodType[]>(help: string, options: T): z.ZodUnion<T> =>
  z.union(options, { error: `this is not one of the allowed forms\n${help}` });

const SHAPES = new Map([
  ["array", ["a list", "write it as [one, two]"]],
  ["object", ["keys and values", "write them as { key: value }, or indented on the lines below"]],
  ["record", ["keys and values", "write them as { key: value }, or indented on the lines below"]],
  ["string", ["text", "give the value, in quotes"]],
  ["boolean", ["true or false", "write true or false, without quotes"]],
]);

/** Of a union's forms, the one that the writer meant is the one whose type the value has. */
const intendedForm = ({ errors, input }: z.core.$ZodIssueInvalidUnion): z.core.$ZodIssue[] | undefined => {
  const fitting = errors.filter((issues) =>
    issues.every(
      ({ code, path }) =>
        path.length > 0 || (code === "invalid_value" ? typeof input === "string" : code !== "invalid_type"),
    ),
  );
  return fitting.length === 1 ? fitting[0] : undefined;
};

const problemsOf = (issue: z.core.$ZodIssue, above: readonly PropertyKey[]): Problem[] => {
  const path = [...above, ...issue.path];
  const [cause = "", help = "correct the value"] = issue.message.split("\n");
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ path: [...path, key], cause: `unknown key ${shown(key)}`, help, inKey: true }));
  }
  if (issue.code === "invalid_key")
    return issue.issues.flatMap((inner) => problemsOf(inner, path)).map((each) => ({ ...each, inKey: true }));
  if (issue.code === "invalid_type") {
    const [shape = "a whole number", how = "write it in digits, without quotes"] = SHAPES.get(issue.expected) ?? [];
    const key = shown(path.findLast((step) => typeof step === "string") ?? "the top level");
    return [
      {
        path,
        cause: issue.input == null ? `${key} needs ${shape}` : `expected ${shape} for ${key}`,
        help: how,
        inKey: false,
      },
    ];
  }
  const intended = issue.code === "invalid_union" ? intendedForm(issue) : undefined;
  return intended ? intended.flatMap((inner) => problemsOf(inner, path)) : [{ path, cause, help, inKey: false }];
};

/** Checks a value, and throws its problems, each with the place that `locate` gives it. */
export const validate = <T>(
  schema: z.ZodType<T>,
  value: unknown,
  code: ErrorCode,
  locate: (problem: Problem) => string,
): T => {
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.flatMap((issue) => problemsOf(issue, [])).slice(0, MOST_PROBLEMS);
  const lines = problems.flatMap((problem) => [`${locate(problem)} ${problem.cause}`, `  help: ${problem.help}`]);
  throw new SluicegateError(`${code}/invalid`, lines.slice(0, -1).join("\n"), problems.at(-1)?.help);
};

/** The place of a problem in a value that was passed in code. */
export const inValue =
  (name: string) =>
  ({ path }: Pick<Problem, "path">): string =>
    `${printable(z.core.toDotPath([name, ...path]))}:`;
