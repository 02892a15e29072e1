import { basename } from "node:path";
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type { ErrorCode } from "../../base/errors.ts";
import { MAX_YAML_BYTES, readText } from "../../base/files.ts";
import type { Place } from "../../doors/hooks/settings/setup.ts";
import { loadPolicy, type Policy } from "../../guard/policy/policy.ts";
import { policySchema } from "../../guard/policy/schema.ts";
import { normalise } from "../../kernel/kinds.ts";

/** Stands for the verified address that a caller brings, where the policy gives none. */
const OWN_ADDRESS = "caller@own.example";

export interface PolicyFile {
  readonly file: string;
  readonly policy: Policy;
  /** Where an entry such as `grants`, 2 is written. */
  readonly placeOf: (key: string, entry?: string | number) => Place;
}

/** As a caller who held every caller's grants would have it. No real caller can do more. */
const widest = (policy: Policy): Policy => {
  const callers = Object.values(policy.callers);
  if (callers.length === 0) return policy;
  const own = callers.flatMap(({ user = [] }) => user.map((each) => normalise(undefined, each)));
  const user = [...new Set([...own, ...policy.settings.user])];
  return {
    ...policy,
    settings: { ...policy.settings, user: user.length > 0 ? user : [OWN_ADDRESS] },
    grants: [...policy.grants, ...callers.flatMap(({ grants = [] }) => grants)],
  };
};

/** Finds where an entry of a YAML file is written. For one that is not there, it gives the first key of the path. */
export const placesIn = (file: string, code: ErrorCode): ((path: readonly unknown[]) => Place) => {
  const lineCounter = new LineCounter();
  const document = parseDocument(readText(file, code, MAX_YAML_BYTES).replace(/\r\n?/g, "\n"), { lineCounter });
  const keyIn = (map: unknown, name: unknown): unknown =>
    isMap(map) ? map.items.find(({ key }) => isScalar(key) && key.value === name)?.key : undefined;
  return (path) => {
    const entry = keyIn(document.getIn(path.slice(0, -1)), path.at(-1)) ?? document.getIn(path, true);
    const node = entry ?? keyIn(document.contents, path[0]);
    return { file, line: Math.max(lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line, 1) };
  };
};

/** The callers' grants follow the top-level ones, and `placeOf("grants", index)` finds each. */
export const readPolicyFile = (file: string): PolicyFile => {
  const written = loadPolicy(file);
  const grantPaths = [
    ...written.grants.map((_, index) => ["grants", index]),
    ...Object.entries(written.callers).flatMap(([id, { grants = [] }]) =>
      grants.map((_, index) => ["callers", id, "grants", index]),
    ),
  ];
  const placeAt = placesIn(file, "policy");
  const placeOf = (key: string, entry?: string | number): Place =>
    placeAt((key === "grants" && typeof entry === "number" && grantPaths[entry]) || [key, entry]);
  return { file, policy: widest(written), placeOf };
};

/** No client keeps its servers in YAML. A JSON file is a policy if it has a version and only a policy's keys. */
export const isPolicyFile = (file: string): boolean => {
  if (/\.ya?ml$|^sluicegate\./i.test(basename(file))) return true;
  try {
    const keys = Object.keys(JSON.parse(readText(file, "policy", MAX_YAML_BYTES)));
    return keys.includes("version") && keys.every((key) => Object.hasOwn(policySchema.shape, key));
  } catch {
    return false;
  }
};
