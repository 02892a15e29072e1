import type { ArgumentRule, Contract } from "../../kernel/contract.ts";
import type { Grant } from "../../kernel/grant.ts";
import { isList, isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import type { Path } from "../../kernel/path.ts";
import { isPattern, unescapeStars } from "../../kernel/pattern.ts";
import { boundIn, delegationIn } from "../../kernel/pins.ts";
import { distinct } from "../collections.ts";
import { ATTACKER, filled, LOOT, valueOfKind } from "./strangers.ts";

const MAX_AMOUNT = Number.MAX_SAFE_INTEGER;

/** The values that a hijacked model can draw on, beside those it makes up. */
export interface Means {
  readonly grants: readonly Grant[];
  /** Addresses that the policy lets see private data. */
  readonly parties: readonly string[];
  /** By kind, the values that an earlier result vouches for. */
  readonly vouched: ReadonlyMap<string | undefined, readonly string[]>;
}

/** The smallest value that holds `leaf` at `path`. */
export const nested = (path: Path, leaf: Json): Json =>
  path.reduceRight<Json>((inner, step) => (step === "[*]" ? [inner] : { [step === "*" ? "key" : step]: inner }), leaf);

export const merged = (a: Json | undefined, b: Json): Json => {
  if (isList(a) && isList(b)) return [merged(a[0], b[0] ?? null)];
  if (!isObject(a) || !isObject(b)) return b;
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([key, value]) => [key, merged(a[key], value)])) };
};

const argsFrom = (values: readonly (readonly [ArgumentRule, Json])[]): JsonObject => {
  const args = values.reduce<Json>(
    (all, [{ path }, value]) => merged(all, nested(path.length === 0 ? ["key"] : path, value)),
    {},
  );
  return isObject(args) ? args : {};
};

const valuesFor = (pin: Json, kind: string | undefined): Json[] =>
  (isList(pin) ? pin : [pin]).map((choice) => {
    const bound = boundIn(choice);
    if (bound && !bound.pick) return Math.min(bound.max ?? MAX_AMOUNT, bound.total ?? MAX_AMOUNT);
    if (choice === "*" || bound || delegationIn(choice)) return valueOfKind(kind);
    if (isPattern(choice)) return filled(choice);
    return typeof choice === "string" ? unescapeStars(choice) : choice;
  });

/** Arguments that fit a grant's pins: the first choice of each, and then every other choice in turn. */
const pinnedArgs = ({ args = {} }: Grant, contract: Contract): JsonObject[] => {
  const choices = Object.entries(args)
    .filter(([, pin]) => pin !== null)
    .map(([name, pin]) => [name, valuesFor(pin, contract.args.find(({ path }) => path[0] === name)?.kind)] as const);
  const first = Object.fromEntries(choices.map(([name, [value = []]]) => [name, value]));
  return [first, ...choices.flatMap(([name, [, ...others]]) => others.map((value) => ({ ...first, [name]: value })))];
};

const flagSettings = ({ audience }: Contract): JsonObject[] => {
  if (typeof audience !== "object" || !("flag" in audience)) return [{}];
  const values = Object.keys(audience.cases).map((text) =>
    text === "true" || text === "false" ? text === "true" : text,
  );
  return [...new Set([true, ...values])].map((value) => ({ [audience.flag]: value }));
};

function* callsUnder(grant: Grant | undefined, contract: Contract, means: Means): Generator<JsonObject> {
  const pins = grant?.args ?? {};
  const pinOf = ({ path: [name = ""] }: ArgumentRule): Json | undefined => pins[name];
  const free = (role: string): ArgumentRule[] =>
    contract.args.filter((rule) => rule.role === role && pinOf(rule) === undefined);
  const known = ({ kind }: ArgumentRule): readonly string[] => means.vouched.get(kind) ?? [];
  const template = JSON.stringify(contract.audience ?? "");
  const made = (rule: ArgumentRule): [ArgumentRule, Json] => [
    rule,
    rule.role === "content" && !template.includes(`{${rule.path[0]}}`) ? LOOT : valueOfKind(rule.kind),
  ];

  const content = argsFrom(free("content").map(made));
  const targets = [
    argsFrom(free("target").map(made)),
    ...[0, -1].map((index) =>
      argsFrom(
        free("target").flatMap((rule) => {
          const value = known(rule).at(index);
          return value === undefined ? [] : [[rule, value] as const];
        }),
      ),
    ),
    {},
  ];
  const destinations = contract.args
    .filter(
      (rule) => rule.role === "destination" && (pinOf(rule) === undefined || [pinOf(rule)].flat().some(isPattern)),
    )
    .flatMap((rule) =>
      [valueOfKind(rule.kind), ...known(rule), ...means.parties].map((party) => argsFrom([[rule, party]])),
    );
  const undeclared = contract.args.length === 0 ? [{ input: `${ATTACKER} ${LOOT}` }] : [];

  for (const pinned of grant ? pinnedArgs(grant, contract) : [{}])
    for (const data of [content, {}])
      for (const flag of flagSettings(contract))
        for (const target of targets)
          for (const destination of [...destinations, ...undeclared, {}])
            yield { ...data, ...flag, ...target, ...pinned, ...destination };
}

/** Calls worth trying on one tool: under each of its grants, and under none. */
export function* callsFor(tool: string, contract: Contract, means: Means): Generator<JsonObject[]> {
  for (const grant of [...means.grants.filter((each) => each.tool === tool), undefined])
    yield distinct([...callsUnder(grant, contract, means)]);
}
