import { basename } from "node:path";
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type { Place } from "../../doors/clients/setup.ts";
import { readText } from "../../guard/files.ts";
import { loadPolicy, type Policy } from "../../guard/policy/policy.ts";
import { policySchema } from "../../guard/policy/schema.ts";

const MAX_BYTES = 2_000_000;

export interface PolicyFile {
  readonly file: string;
  readonly policy: Policy;
  /** Where an entry such as `grants`, 2 is written. */
  readonly placeOf: (key: string, entry?: string | number) => Place;
}

export const readPolicyFile = (file: string): PolicyFile => {
  const policy = loadPolicy(file);
  const lineCounter = new LineCounter();
  const document = parseDocument(readText(file, "policy", MAX_BYTES).replace(/\r\n?/g, "\n"), { lineCounter });
  const keyIn = (map: unknown, name: string): unknown =>
    isMap(map) ? map.items.find(({ key }) => isScalar(key) && key.value === name)?.key : undefined;
  const placeOf = (key: string, entry?: string | number): Place => {
    const inner = typeof entry === "string" ? keyIn(document.get(key), entry) : document.getIn([key, entry], true);
    const node = inner ?? keyIn(document.contents, key);
    return { file, line: Math.max(lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line, 1) };
  };
  return { file, policy, placeOf };
};

/** No client keeps its servers in YAML. A JSON file is a policy if it has a version and only a policy's keys. */
export const isPolicyFile = (file: string): boolean => {
  if (/\.ya?ml$|^sluicegate\./i.test(basename(file))) return true;
  try {
    const keys = Object.keys(JSON.parse(readText(file, "policy", MAX_BYTES)));
    return keys.includes("version") && keys.every((key) => Object.hasOwn(policySchema.shape, key));
  } catch {
    return false;
  }
};
