import { gatewayPrefix, type OwnGateway, ownGateway, type Program } from "../../doors/hooks/settings/own-commands.ts";
import type { ServerEntry } from "../../doors/hooks/settings/servers.ts";
import type { Client } from "../../guard/workspace/client-files.ts";
import { sameJson } from "../../kernel/json.ts";
import { append, dropFirst, find, prepend, replace, sourceAt } from "./splice.ts";

/** The gateway before a server, if it has just the form that `install` writes. Any other is the user's own. */
export const installedGateway = ({ words }: ServerEntry, client: Client): OwnGateway | undefined => {
  const gateway = ownGateway(words);
  const [node = "", main = ""] = words;
  return gateway && sameJson(gateway.prefix, gatewayPrefix({ node, main }, client, gateway.policy))
    ? gateway
    : undefined;
};

export const wrapped = (text: string, entry: ServerEntry, client: Client, program: Program, policy: string): string => {
  const { programPath, argsPath } = entry;
  const [node = "", ...rest] = gatewayPrefix(program, client, policy).map((word) => JSON.stringify(word));
  if (!programPath) return prepend(text, argsPath, [node, ...rest]);
  const withArgs = find(text, argsPath) ? text : append(text, argsPath.slice(0, -1), [], "args");
  const moved = prepend(withArgs, argsPath, [...rest, sourceAt(text, programPath)]);
  return replace(moved, programPath, node);
};

export const unwrapped = (text: string, { programPath, argsPath }: ServerEntry, { prefix }: OwnGateway): string => {
  const own = programPath ? replace(text, programPath, sourceAt(text, [...argsPath, prefix.length - 1])) : text;
  return dropFirst(own, argsPath, prefix.length);
};
