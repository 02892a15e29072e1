import { hash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { MAX_YAML_BYTES, readText, writeAtomically } from "../../base/files.ts";
import { packageVersion } from "../../base/package.ts";
import { type CheckedPolicy, checkPolicy, compilePolicy, type Policy } from "../../guard/policy/policy.ts";

// Parsing and checking a policy takes longer than all the rest of a hook, so the result is kept in the state folder.

/** It covers the copy as well as its source, since a damaged copy could be a looser policy. */
const sealOf = (key: string, text: string): string => hash("sha256", key + text);

const keptIn = (file: string, key: string): CheckedPolicy | undefined => {
  try {
    const [seal, text = ""] = readFileSync(file, "utf8").split("\n");
    return seal === sealOf(key, text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
};

/** The policy as it is now. What is kept is known by the hash of the file's text, so any edit counts at once. */
export const currentPolicy = (file: string, stateFolder: string): Policy => {
  const keyNow = (): string => hash("sha256", `${packageVersion()}\0${readText(file, "policy", MAX_YAML_BYTES)}`);
  const key = keyNow();
  const copy = join(stateFolder, "hooks", `policy-${hash("sha256", resolve(file)).slice(0, 16)}`);
  let policy = keptIn(copy, key);
  if (policy === undefined) {
    policy = checkPolicy(file);
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    const text = JSON.stringify(policy);
    if (keyNow() === key) writeAtomically(copy, `${sealOf(key, text)}\n${text}`);
  }
  return compilePolicy(policy, file);
};
