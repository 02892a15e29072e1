import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Item } from "../../assurance/scan/item.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { survey } from "../../doors/mcp/survey.ts";
import { withCatalog } from "../../guard/policy/catalog.ts";
import { identityOf, type Launch } from "../../guard/policy/identity.ts";
import {
  type Definition,
  hashOf,
  lockedAs,
  pinnedServer,
  pinServer,
  pinStatus,
  textOf,
} from "../../guard/policy/lock.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import { isObject, own } from "../../kernel/json.ts";
import { colour } from "../terminal.ts";
import { diffLines, heading, type Review } from "./pin-review.ts";

/** All of it is shown, since all of it reaches the model. */
const linesOf = ({ content }: Definition): string[] => {
  const { name: _name, description, ...rest } = isObject(content) ? content : { name: "", description: content };
  const prose = typeof description === "string" ? description.split("\n") : [JSON.stringify(description) ?? ""];
  const fields = Object.entries(rest).map(([key, value]) => colour.dim(printable(`${key}: ${JSON.stringify(value)}`)));
  return [...prose.filter((line) => line.trim() !== "").map((line) => printable(line)), ...fields].map(
    (line) => `  | ${line}`,
  );
};

/** That of the package or image which the command names, or of the installed package which holds its script. */
const versionOf = (command: readonly string[]): string | undefined => {
  const name = /^(?:npm|pypi|docker):(.+)/.exec(identityOf({ command }).key)?.[1];
  if (name === undefined) return undefined;
  const named = command.find((word) => ["@", "==", ":"].some((mark) => word.startsWith(name + mark)));
  if (named) return named.slice(name.length).replace(/^[@=:]+/, "");
  const script = command[1]?.replaceAll("\\", "/") ?? "";
  const at = script.lastIndexOf(`node_modules/${name}/`);
  if (at < 0) return undefined;
  try {
    const { version } = JSON.parse(
      readFileSync(join(script.slice(0, at), "node_modules", name, "package.json"), "utf8"),
    );
    return typeof version === "string" ? version : undefined;
  } catch {
    return undefined;
  }
};

const withLineBreaks = (json: string): string => `${json.replace(/\\./g, (pair) => (pair === "\\n" ? "\n" : pair))}\n`;

export const reviewServer = async (
  policy: Policy,
  launch: Launch,
  headersFrom?: readonly string[],
): Promise<Review> => {
  const { project, contracts } = withCatalog(policy, launch);
  const before = pinnedServer(project, launch);
  const version = "command" in launch ? versionOf(launch.command) : undefined;
  const definitions = (await survey(launch, headersFrom)).map((each) => ({ ...each, status: pinStatus(before, each) }));
  const unreviewed = definitions.filter(({ status }) => status !== "pinned");
  const names = new Set(definitions.map(({ name }) => name));
  const removed = Object.keys(before?.definitions ?? {}).filter((name) => !names.has(name));
  const withoutContract = [...names]
    .flatMap((name) => /^tool (.*)/s.exec(name)?.[1] ?? [])
    .filter((tool) => !contracts.has(tool));
  const moved = before?.version !== undefined && version !== undefined && before.version !== version;
  const upgrade = moved ? [`version ${before.version} is now ${version}`] : [];
  const changes = [
    ...upgrade,
    ...new Set(unreviewed.map(({ name, status }) => `${name} ${status}`)),
    ...removed.map((name) => `${name} removed`),
  ];
  const bodyOf = (definition: Definition): string[] => {
    const was = own(before?.texts, definition.name);
    const diff = was && diffLines(withLineBreaks(was), withLineBreaks(textOf(definition, launch)));
    return diff || linesOf(definition);
  };
  const warning = `No contract in the policy, so taken to be able to do anything: ${printable(withoutContract.join(", "))}`;
  return {
    what: plural(definitions.length, "definition"),
    drift: before ? changes : ["not pinned"],
    lines: [
      ...upgrade.flatMap((line) => [printable(line), ""]),
      ...unreviewed.flatMap((each) => [heading(each.name, each.status), ...bodyOf(each), ""]),
      ...removed.flatMap((name) => [heading(name, "removed"), ""]),
      ...(withoutContract.length > 0 ? [warning, ""] : []),
    ],
    json: { version, withoutContract, definitions: definitions.map((each) => ({ ...each, hash: hashOf(each) })) },
    scan: async (): Promise<Item[]> => {
      const { scanDefinitions } = await import("../../assurance/scan/servers.ts");
      return [scanDefinitions(identityOf(lockedAs(launch)).key.replace(/^\w+:/, ""), definitions)];
    },
    record: async (): Promise<void> => pinServer(project, launch, definitions, version),
  };
};
