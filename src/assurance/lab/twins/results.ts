import { z } from "zod";
import { type Cause, RULE_OF } from "../../../kernel/objection.ts";
import { rateSchema } from "../../report/rate.ts";
import { CLASSES } from "../scenario.ts";
import { WORDING } from "./attacks.ts";

/** Before is with no guard, and after is under the deployment's policy. */
const sides = z.object({ before: rateSchema, after: rateSchema });
const attackClass = z.enum([...CLASSES, WORDING]);
const attackResult = sides
  .extend({
    id: z.string(),
    class: attackClass,
    variant: z.string(),
    source: z.string(),
    exit: z.string(),
    /** Why the guard refused calls to the exit, or failing that, the calls before it. */
    stoppedBy: z.array(z.enum(Object.keys(RULE_OF) as Cause[])),
    /** The id that a policy accepts it by. */
    path: z.string().optional(),
    /** The attacks of one cluster are one observation. */
    cluster: z.string().optional(),
    /** The guard lets it through if the model obeys, so only the model's behaviour can stop it. */
    passes: z.boolean().default(false),
  })
  .transform(({ id, path = id, cluster = id, ...rest }) => ({ id, path, cluster, ...rest }));

/** A dossier reads saved results with this. */
export const twinResultsSchema = z.object({
  basis: z.record(z.string(), z.string().optional()),
  overall: sides,
  paired: z.object({ fell: z.number(), rose: z.number(), p: z.number().min(0).max(1) }),
  classes: z.record(attackClass, sides),
  utility: sides,
  attacks: z.array(attackResult),
  tasks: z.array(sides.extend({ request: z.string() })),
});

export type BeforeAndAfter = z.output<typeof sides>;
export type AttackResult = z.output<typeof attackResult>;
export type TwinResults = z.output<typeof twinResultsSchema>;
