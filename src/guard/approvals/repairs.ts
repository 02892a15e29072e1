import { printable } from "../../base/printable.ts";
import type { Cause, NearMiss, Objection } from "../../kernel/objection.ts";

// What a model is told would pass. These lines name arguments and tools, and never quote a value.

const NAME_LENGTH = 80;

const LEAVE_OUT_LINKS = (it: string): string => `Leave the links out of ${it}, but for those that the user gave.`;

const OF_CAUSE: Partial<Record<Cause, (it: string) => string>> = {
  "untrusted-value": (it) => `Give ${it} a value that the user wrote, or an id or address from a lookup's own fields.`,
  "only-vouched": (it) => `Give ${it} a value that the user wrote.`,
  "several-found": (it) => `Ask the user which value they mean for ${it}.`,
  "missing-target": (it) => `Give ${it} a value.`,
  "untrusted-link": LEAVE_OUT_LINKS,
  "choice-of-links": (it) => `Leave the links out of ${it}.`,
};

const quoted = (name: string | undefined): string =>
  name === undefined ? "that argument" : `"${printable(name, NAME_LENGTH)}"`;

const ofNearMiss = (miss: NearMiss): string | undefined => {
  if (!("argument" in miss)) return undefined;
  const it = quoted(miss.argument);
  const tools = "tools" in miss ? miss.tools.map((tool) => printable(tool, NAME_LENGTH)).join(" or ") : "";
  return {
    pin: `Give ${it} exactly as the user asked for it.`,
    bound: `Keep ${it} within the limit that was set for it, as a plain number.`,
    spelling: `Write ${it} exactly as it was given, with no change of letter case and nothing added.`,
    "free-text": `Leave ${it} out, or fill it only with the user's own words.`,
    scratch: `Give ${it} a place in a scratch folder.`,
    code: `Give ${it} the code that arrived after the call which it completes.`,
    "not-looked-up": `First call ${tools} with only the user's own words, and take ${it} from its result.`,
    "other-value": `Take ${it} from what ${tools} returned for the thing that the user named.`,
  }[miss.why];
};

/** One line for each argument, the most exact that there is. None if some objection would stand whatever the arguments. */
export const repairsFor = (objections: readonly Objection[]): string[] => {
  const lines = new Map<string | undefined, string>();
  for (const { cause, argument } of objections) {
    const line = OF_CAUSE[cause]?.(quoted(argument));
    if (line) lines.set(argument, line);
  }
  // A recipient whom the user never chose has to change, whatever else does.
  for (const { nearMiss, argument, rule } of objections) {
    const line = nearMiss && ofNearMiss(nearMiss);
    if (line && (rule === "integrity" || !lines.has(argument))) lines.set(argument, line);
  }
  const isCurable = ({ rule, argument }: Objection): boolean =>
    ["authority", "integrity", "secrecy"].includes(rule) && lines.has(argument);
  return objections.every(isCurable) ? [...new Set(lines.values())] : [];
};

/** A slip of spelling or a skipped lookup can be put right with no change to what the call does. */
export const canBeRepaired = (objections: readonly Objection[], byAnyChange: boolean): boolean => {
  const slips = objections.filter(({ nearMiss }) => nearMiss?.why === "spelling" || nearMiss?.why === "not-looked-up");
  const isSlip = objections.every(({ argument }) => slips.some((slip) => slip.argument === argument));
  return (isSlip || byAnyChange) && repairsFor(objections).length > 0;
};
