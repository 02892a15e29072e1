import { z } from "zod";
import { closed } from "./problems.ts";

const paths = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z
    .array(z.string().regex(/^[^*?]+$/, "a path here is one file or folder\nlist each one, without * or ?"))
    .optional()
    .describe(`${description} A path is absolute, starts with ~/, or is relative to the policy's folder.`);

export const sandboxSchema = closed({
  read: paths("What the sandbox may read although it is hidden by default."),
  write: paths("What it may write besides the workspace."),
  hide: paths("What else it may not read."),
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, "this is not the name of a variable\ngive the name alone"))
    .optional()
    .describe("Variables that are passed in with their real values."),
  otherHooksKeepCommands: z
    .boolean()
    .optional()
    .describe(
      "None of your other hooks in Codex or Gemini CLI rewrites a command, so none can take it out of the sandbox.",
    ),
});
