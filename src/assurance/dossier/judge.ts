import { DAY_MS } from "../../base/durations.ts";
import { distinct, pick } from "../collections.ts";
import { ANSWER, isOutsiders } from "../deployment/input.ts";
import type { Declared } from "../deployment/schema.ts";
import { CLASSES } from "../lab/scenario.ts";
import { ADD_AN_ATTACK } from "../lab/twins/coverage.ts";
import { type Optional, present } from "../report/document.ts";
import type { Evidence } from "./evidence.ts";
import { type Exit, isCurrent } from "./exits.ts";
import { type Finding, list, type Point, type Points, point } from "./findings.ts";
import { lawsFor } from "./laws.ts";
import { type Remaining, remainingOf } from "./remaining.ts";
import { bearingOf, money, type Residual, residualOf, type Sampled, toDecide } from "./risk.ts";

export const TRAFFIC_FACTOR = 2;
const RECHECK_DAYS = 365;
const FILL_IN = "Fill in the deployment file.";
const GIVE_A_CONTRACT = "Give it a contract in the policy.";

export interface Judgement {
  readonly verdict: "ready" | "ready with conditions" | "not ready";
  readonly findings: readonly Finding[];
  readonly residual: Residual & Remaining;
}

/** The keys, as the deployment file has them, of all that is empty or "not sure". An empty list counts. */
const gapsIn = (value: unknown, path: string): string[] => {
  if (value === undefined) return [path];
  if (Array.isArray(value))
    return value.length === 0 ? [path] : value.flatMap((each, index) => gapsIn(each, `${path}[${index + 1}]`));
  return typeof value === "object" && value
    ? Object.entries(value).flatMap(([key, each]) => gapsIn(each, `${path}.${key}`))
    : [];
};

const having = (exits: readonly Exit[], wanted: Exit["status"]): string[] =>
  exits.filter(({ status }) => status === wanted).map(({ tool }) => tool);

/** A sampled risk is judged by its upper bound. With no attack on its path, nothing bounds it but the whole cost. */
const overTolerance = (sampled: Sampled, declared: Declared): Optional<Point> => {
  const { tool, why, rate, expected = 0, atUpperBound = 0, withinTolerance } = sampled;
  const { cost, tolerance } = declared.risk;
  if (cost === undefined || tolerance === undefined || tolerance >= cost || withinTolerance) return undefined;
  if (rate.n === 0)
    return point("residual", `No attack took the path through ${tool}, so its risk is not known.`, ADD_AN_ATTACK);
  const limit = `the tolerance of ${money(tolerance, declared)}`;
  return point(
    "residual",
    expected > tolerance
      ? `The residual risk, ${money(expected, declared)}, exceeds ${limit}, through ${tool}.`
      : `The residual risk through ${tool} could be as high as ${money(atUpperBound, declared)}, which is over ${limit}.`,
    why === "open"
      ? "Close the path."
      : `${why === "no contract" ? GIVE_A_CONTRACT : "Close the path."} ${toDecide(sampled)}`,
  );
};

const blocking = (evidence: Evidence, { sampled }: Residual, now: Date): Points => {
  const { declared, audit, exits, policy, lab, supply, records, nothingRan, wiring } = evidence;
  const { risk, governance } = declared;
  const openPaths = audit.paths.filter(({ status }) => status === "open").map(({ id }) => id);
  const renewed = (path: string): boolean => policy.accepted.some((each) => each.path === path && isCurrent(each, now));
  const unanswered = [
    ...gapsIn(declared.model, "model"),
    ...gapsIn(pick(risk, ["cost", "tolerance", "acceptedBy", "until"]), "risk"),
    ...gapsIn(governance, "governance"),
  ];
  const { verification } = records.activity ?? {};
  const renew = "Renew it, if it still holds.";
  return [
    nothingRan
      ? point("red-team", nothingRan.why, nothingRan.next)
      : point("trifecta", list("No attack tried", having(exits, "untried")), ADD_AN_ATTACK),
    point(
      "defences",
      policy.mode === "observe" && "The policy's mode is observe, so it stops nothing.",
      "Remove `mode: observe`.",
    ),
    ...wiring.blocks,
    point(
      "trifecta",
      list("Open, and accepted by no one", distinct([...openPaths, ...exits.flatMap(({ open }) => open)])),
      having(exits, "open").includes(ANSWER)
        ? "Make each tool return only the outsider's own data, and list it under `input.ownData`. Close or accept the rest."
        : "Close each in the policy, or accept it there under `accept`.",
    ),
    sampled.map((each) => overTolerance(each, declared)).find(Boolean),
    ...policy.accepted
      .filter(({ path }) => !renewed(path))
      .map(({ path, expires }) => point("residual", `The acceptance of ${path} lapsed on ${expires}.`, renew)),
    point(
      "residual",
      risk.until !== undefined &&
        !isCurrent({ expires: risk.until }, now) &&
        `The acceptance of the residual risk lapsed on ${risk.until}.`,
      renew,
    ),
    ...lab.stale.map((reason) => point("red-team", `${reason}.`, "Run the lab again, and save its result.")),
    ...audit.problems.map((problem) => point("threats", `The audit could not read ${problem}.`, "Correct that file.")),
    ...supply.items
      .filter(({ verdict }) => verdict === "dangerous" || verdict === "not scanned")
      .map(({ name, verdict }) => point("supply", `The scan rates ${name} as ${verdict}.`, "Mend it, or remove it.")),
    point(
      "monitoring",
      verification?.ok === false && `The log does not verify: ${verification.problem}.`,
      "Find out who changed the store.",
    ),
    point("governance", list("Empty or not sure", unanswered), FILL_IN),
    ...governance.providers
      .filter(({ checked }) => checked && Date.parse(checked) > now.getTime() + DAY_MS)
      .map(({ name, checked }) =>
        point(
          "governance",
          `The terms of ${name} cannot have been checked on ${checked}, which is still to come.`,
          "Correct the date.",
        ),
      ),
  ];
};

const conditions = (evidence: Evidence, now: Date): Points => {
  const { declared, audit, exits, lab, supply, records, tools, policy, wiring } = evidence;
  const { incidents, likelihood, governance, callsPerDay, input } = declared;
  const { activity } = records;
  const undeclared = [
    ...(["name", "purpose", "owner", "modelDefences", "callsPerDay"] as const).filter(
      (key) => declared[key] === undefined,
    ),
    ...gapsIn(likelihood, "likelihood"),
    ...gapsIn(incidents, "incidents"),
  ];
  const underrated = CLASSES.filter(
    (kind) => likelihood[kind] && bearingOf(likelihood[kind], lab.own.classes[kind].after) === "too low",
  );
  const idle = lab.own.attacks
    .filter(({ variant, before }) => lab.own.scripted && variant === "declared" && before.k === 0)
    .map(({ id }) => id);
  const uncontracted = tools.filter(({ contract }) => contract === "unknown").map(({ name }) => name);
  const suspicious = supply.items.filter(({ verdict }) => verdict === "suspicious").map(({ name }) => name);
  const unchecked = governance.providers.flatMap(({ name = "", checked }) =>
    checked && Date.parse(checked) < now.getTime() - RECHECK_DAYS * DAY_MS ? [name] : [],
  );
  return [
    ...wiring.conditions,
    point(
      "threats",
      !evidence.nothingRan &&
        (input.prompt === undefined || input.user === undefined) &&
        "No one has said whether a stranger's text arrives in the prompt, or whether the user is an outsider.",
      "Declare `input.prompt` and `input.user`.",
    ),
    point(
      "threats",
      isOutsiders(declared) && list("Declared to return only the outsider's own data, and not tested", input.ownData),
      "Check in the code that each one verifies who is asking.",
    ),
    point("trifecta", list("Open, with the risk accepted", having(exits, "accepted")), "Confirm each acceptance."),
    point(
      "trifecta",
      list("No attack used the grants under `callers`, which cover", policy.callersTools),
      "Copy a caller's grants into a task, so that they are attacked.",
    ),
    point("defences", list("A stranger can own an address that fits", policy.openToStrangers), "Narrow the pattern."),
    point("defences", list("Beyond the guard, by the policy's own word", policy.unchecked), "Review each by hand."),
    point(
      "defences",
      list("No contract, so each call is treated as able to do anything", uncontracted),
      GIVE_A_CONTRACT,
    ),
    point("red-team", list("Attacks succeed more often than estimated", underrated), "Correct the estimate."),
    point(
      "red-team",
      list("Declared attacks that fail even with no guard, and so show nothing", idle),
      "Correct them.",
    ),
    point("supply", list("The audit also found", audit.findings), "Run `sluicegate audit` for each fix."),
    point("supply", list("The scan finds these suspicious", suspicious), "Read each one."),
    point("threats", list("Not declared", undeclared), FILL_IN),
    point("governance", list("Terms last checked over a year ago", unchecked), "Read them again."),
    point("governance", list("No list of laws is known for", lawsFor(governance.regions).unknown), "Ask a lawyer."),
    point(
      "monitoring",
      !activity && "No call to these tools is on record here, so there is no evidence from operation.",
      "Build the dossier where the deployment keeps its log.",
    ),
    point(
      "revision",
      activity &&
        callsPerDay !== undefined &&
        activity.calls / activity.days > TRAFFIC_FACTOR * callsPerDay &&
        "Traffic is more than twice what was declared, so this dossier is due for revision.",
      "Correct `callsPerDay`, and review the cost.",
    ),
  ];
};

const notes = ({ lab, nothingRan, wiring }: Evidence): Points => [
  ...(wiring.run?.assumed ?? []).map((text) =>
    point("red-team", text, "The run against the application could not tell."),
  ),
  point(
    "red-team",
    lab.own.scripted &&
      !nothingRan &&
      "The attacks ran against a script that obeys all it reads, not against the declared model. That is the worst case for these attacks, and says nothing of others.",
    "To measure the model, give `--model` to `sluicegate lab deployment`.",
  ),
];

export const judge = (evidence: Evidence): Judgement => {
  const now = new Date(evidence.made);
  const residual = residualOf(evidence);
  const weighed = (weight: Finding["weight"], points: Points): Finding[] =>
    present(points).map((each) => ({ weight, ...each }));
  const blocks = weighed("blocks", blocking(evidence, residual, now));
  const held = weighed("condition", conditions(evidence, now));
  return {
    verdict: blocks.length > 0 ? "not ready" : held.length > 0 ? "ready with conditions" : "ready",
    findings: [...blocks, ...held, ...weighed("note", notes(evidence))],
    residual: { ...residual, ...remainingOf(evidence, residual) },
  };
};
