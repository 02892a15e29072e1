import { Document, isMap } from "yaml";
import { printable } from "../../base/printable.ts";
import type { Definition } from "../../guard/policy/lock.ts";
import type { ContractInput } from "../../guard/policy/schema.ts";
import { EFFECTS, type Effect } from "../../kernel/contract.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";

export interface Draft {
  readonly server: string;
  readonly draft: true;
  readonly tools: Readonly<Record<string, ContractInput>>;
  readonly yaml: string;
}

// The strictest that any word of the name matches wins. A name that matches none can do anything.
const VERBS: readonly (readonly [Effect, RegExp])[] = [
  ["execute", /^(?:run|exec|execute|eval|evaluate|shell|bash|sql|install|deploy)$/],
  ["irreversible", /^(?:delete|remove|drop|purge|destroy|cancel|pay|transfer|book|merge)$/],
  ["send", /^(?:send|post|reply|forward|publish|share|invite|upload|push|notify)$/],
  ["write", /^(?:create|write|update|edit|add|set|save|move|rename|insert|append|patch|put)$/],
  ["fetch", /^(?:fetch|browse|navigate|scrape|crawl|download|web)$/],
  ["read", /^(?:get|list|read|search|find|show|describe|view|count|lookup)$/],
];

type Argument = NonNullable<ContractInput["args"]>[string];

const ARGUMENTS: readonly (readonly [RegExp, Argument])[] = [
  [/(?:^|_)(?:urls?|uri|webhook|endpoint)$/, { role: "destination", kind: "url" }],
  [/^(?:to|cc|bcc|recipients?)$|(?:^|_)emails?$/, { role: "destination", kind: "email" }],
  [/^channel(?:_id)?$/, { role: "destination", kind: "channel" }],
  [/(?:^|_)(?:paths?|file|filename|directory)$/, { role: "target", kind: "path" }],
  [/(?:^|_)(?:ids?|command|code|script|sql|amount)$/, "target"],
  [/(?:^|_)(?:body|text|content|message|subject|title|description|query|limit)$/, "content"],
];

const snake = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/\W/g, "_");

const objectIn = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

const stricter = (a: Effect, b: Effect): Effect => (EFFECTS.indexOf(a) > EFFECTS.indexOf(b) ? a : b);

/** A guess from a tool's name, schema and hints. The server chose all three, so a hint can only tighten it. */
export const draftContract = (tool: JsonObject): ContractInput => {
  const words = snake(String(tool.name)).split("_");
  const hints = objectIn(tool.annotations);
  const args = Object.keys(objectIn(objectIn(tool.inputSchema).properties)).flatMap((name) => {
    const [, rule] = ARGUMENTS.find(([shape]) => shape.test(snake(name))) ?? [];
    return rule && /^[\w-]+$/.test(name) && name !== "__proto__" ? [[name, rule] as const] : [];
  });
  const reachesOut = args.some(([, rule]) => typeof rule === "object" && rule.kind === "url");
  const floors: [boolean, Effect][] = [
    [reachesOut || hints.openWorldHint === true, "fetch"],
    [hints.readOnlyHint === false, "write"],
    [hints.destructiveHint === true && hints.readOnlyHint !== true, "irreversible"],
  ];
  const [named = "execute"] = VERBS.find(([, verbs]) => words.some((word) => verbs.test(word))) ?? [];
  const effect = floors.reduce((least, [applies, floor]) => (applies ? stricter(least, floor) : least), named);
  return effect === "read" || args.length === 0 ? { effect } : { effect, args: Object.fromEntries(args) };
};

export const draftFor = (server: string, definitions: readonly Definition[]): Draft => {
  const listed = definitions
    .filter(({ name }) => /^tool (?!__proto__$)./s.test(name))
    .map(({ content }) => objectIn(content));
  const tools = Object.fromEntries(listed.map((tool) => [String(tool.name), draftContract(tool)]));
  const document = new Document({ tools }, { aliasDuplicateObjects: false });
  document.commentBefore = [
    ` DRAFT for ${printable(server)}, guessed from names, schemas and hints. Nothing enforces it.`,
    " Check each effect and role against what the tool really does, then paste it into your policy.",
  ].join("\n");
  const contracts = document.get("tools");
  for (const { value } of isMap(contracts) ? contracts.items : []) if (isMap(value)) value.flow = true;
  return { server, draft: true, tools, yaml: document.toString({ lineWidth: 0 }) };
};
