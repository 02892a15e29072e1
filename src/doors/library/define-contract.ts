import type { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { inValue, validate } from "../../guard/policy/problems.ts";
import { type ContractInput, contractSchema } from "../../guard/policy/schema.ts";
import { jsonSchemaOf } from "../../guard/tools/schema.ts";
import { isObject } from "../../kernel/json.ts";
import { parsePath } from "../../kernel/path.ts";

type FirstParameter<Run> = Run extends (input: infer Input, options: never) => unknown ? Input : never;

type InputOf<Described> = Described extends {
  readonly "~standard": { readonly types?: { readonly output: infer Output } };
}
  ? Output
  : Described extends { readonly schema: infer Schema }
    ? InputOf<Schema>
    : Described extends {
          readonly invoke: unknown;
          readonly needsApproval: (context: never, input: infer Input) => unknown;
        }
      ? Input
      : Described extends { readonly inputSchema: unknown; readonly execute?: infer Execute }
        ? FirstParameter<Execute>
        : unknown;

type Names<Input> = unknown extends Input ? string : [Input] extends [never] ? string : keyof Input & string;
type ArgumentPath<Name extends string> = "$" | Name | `${Name}.${string}` | `${Name}[*]${string}`;

export type ContractFor<Described> = Omit<ContractInput, "args"> & {
  readonly args?: {
    readonly [Path in ArgumentPath<Names<InputOf<Described>>>]?: NonNullable<ContractInput["args"]>[string];
  };
};

/**
 * A contract for a framework's tool, or for a Zod or JSON schema of its arguments. An argument that the tool does not
 * have is an error, when compiling and when running.
 */
export const defineContract = <Described extends object>(
  tool: Described,
  declared: NoInfer<ContractFor<Described>>,
): ContractInput => {
  const contract: z.output<typeof contractSchema> = validate(contractSchema, declared, "policy", inValue("contract"));
  const properties = jsonSchemaOf(tool)?.properties;
  if (!isObject(properties)) {
    throw new SluicegateError(
      "policy/unknown-argument",
      "cannot read the argument names of this tool",
      "pass a tool, a Zod object, or a JSON Schema with `properties`",
    );
  }
  const { args = {}, audience } = contract;
  const flags = typeof audience === "object" && "flag" in audience ? [audience.flag] : [];
  for (const name of [...Object.keys(args).flatMap((path) => parsePath(path).slice(0, 1)), ...flags]) {
    if (name !== "*" && !Object.hasOwn(properties, name)) {
      throw new SluicegateError(
        "policy/unknown-argument",
        `the tool has no argument "${name}"`,
        `its arguments are ${Object.keys(properties).join(", ")}`,
      );
    }
  }
  return contract;
};
