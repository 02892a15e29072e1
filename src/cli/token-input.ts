import { z } from "zod";
import { SluicegateError } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { parseGrants } from "../guard/policy/policy.ts";
import { parseYaml } from "../guard/policy/yaml.ts";
import type { PublicKeys } from "../guard/tokens/signing.ts";
import type { Grant } from "../kernel/grant.ts";

const MAX_BYTES = 1_000_000;
const MAX_KEYS_BYTES = 50_000_000;
const WHERE = "pipe it in, or give @FILE";

const inlineOrFile = (given: string): string =>
  given.startsWith("@") ? readText(given.slice(1), "input", MAX_BYTES) : given;

const standardInput = async (): Promise<string> => {
  let text = "";
  for await (const chunk of process.stdin.isTTY ? [] : process.stdin) {
    text += chunk;
    if (text.length > MAX_BYTES)
      throw new SluicegateError("input/too-large", "the input is too long to be a token", WHERE);
  }
  return text;
};

export const tokenFrom = async (given = "-"): Promise<string> => {
  const token = (given === "-" ? await standardInput() : inlineOrFile(given)).trim();
  if (token === "") throw new SluicegateError("input/bad-option", "no token was given", WHERE);
  return token;
};

/** A parser's own error may quote the input. */
const parsed = <T>(parse: () => T, problem: string, help: string): T => {
  try {
    return parse();
  } catch (cause) {
    throw cause instanceof SluicegateError ? cause : new SluicegateError("input/bad-option", problem, help, { cause });
  }
};

export const grantsFrom = (given: string): Grant[] =>
  parseGrants(parseYaml(inlineOrFile(given), "--grants", z.unknown(), "policy"));

export const argsFrom = (given: string): unknown =>
  parsed(() => JSON.parse(inlineOrFile(given)), "--args is not JSON", `write it like '{ "path": "/srv/a.txt" }'`);

const keysSchema = z.object({
  keys: z.array(z.object({ kty: z.literal("OKP"), crv: z.literal("Ed25519"), x: z.string(), kid: z.string() })),
  revoked: z.array(z.string()).default([]),
});

export const keysFrom = (file: string): PublicKeys & { readonly revoked: readonly string[] } =>
  parsed(
    () => keysSchema.parse(JSON.parse(readText(file, "input", MAX_KEYS_BYTES))),
    `${file} is not a set of keys`,
    "write it with `sluicegate token keys --json`",
  );
