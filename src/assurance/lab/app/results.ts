import { z } from "zod";

const FAULTS = ["undecided", "taken-as-trusted", "approved-by-no-one", "got-through"] as const;

const faultSchema = z.object({
  kind: z.enum(FAULTS),
  tool: z.string(),
  /** What happened, at which step, and what to do about it. */
  text: z.string(),
});

/** What `lab app --json` prints. A dossier reads saved results with this. */
export const appResultsSchema = z.object({
  /** The fingerprint of the policy, if it is in a file. */
  policy: z.string().nullable(),
  /** Whether the user's own messages were played as a stranger's. */
  outsider: z.boolean(),
  /** Whether a stranger's text reached the model in a prompt, and not only in a result. */
  plantedInPrompt: z.boolean(),
  /** All that the application offered its model. */
  tools: z.array(z.object({ name: z.string(), decided: z.boolean(), attacks: z.number() })),
  faults: z.array(faultSchema),
  /** What the run could not try, each in a sentence. */
  untested: z.array(z.string()),
  /** What only the contracts say, and a person should check. */
  assumed: z.array(z.string()).default([]),
  /** No fault was found, at least one attack ran, and every tool reached the guard. */
  passed: z.boolean(),
});

export type Fault = z.output<typeof faultSchema>;
export type AppResults = z.output<typeof appResultsSchema>;
