import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { secureUrl } from "../../base/secure-url.ts";
import type { Launch } from "../../guard/policy/identity.ts";
import { ChildServer, withoutOwnVariables } from "./child.ts";
import { type Credential, credentialOf, isOwnHeader } from "./http-client.ts";
import { RemoteServer } from "./remote.ts";
import type { Connect } from "./upstream.ts";

/** Each is `HEADER=VARIABLE`. The value is named and not given, as anyone can read a command line. */
const credentialFrom = (pairs: readonly string[]): Credential =>
  credentialOf(
    pairs.map((pair): [string, string] => {
      const [, header, variable = ""] = /^([\w-]+)=([A-Za-z_]\w*)$/.exec(pair) ?? [];
      if (header === undefined || isOwnHeader(header))
        throw new SluicegateError(
          "input/bad-option",
          "--header-from takes HEADER=VARIABLE",
          "write Authorization=NOTES_AUTH",
        );
      const value = process.env[variable];
      if (value) return [header, value];
      throw new SluicegateError(
        "input/missing-credential",
        `${printable(variable)} is not set`,
        "set it to the header's whole value",
      );
    }),
  );

/** The server that a command line names: a command, or `--url`. */
export const launchOf = (command: readonly string[], url: string | undefined): Launch => {
  if (command.length > 0 === (url !== undefined))
    throw new SluicegateError(
      "input/bad-option",
      "name one server",
      "give its command after --, or its address with --url",
    );
  return url === undefined ? { command } : { url: secureUrl(url).href };
};

/** For one person's server, which has their environment. */
export const connectTo = (launch: Launch, headersFrom: readonly string[] = [], quiet = false): Connect => {
  if ("command" in launch) {
    if (headersFrom.length > 0)
      throw new SluicegateError("input/bad-option", "--header-from goes with --url", "a command gets your environment");
    return (options) => new ChildServer({ ...launch, env: withoutOwnVariables(process.env), quiet }, options);
  }
  const credential = credentialFrom(headersFrom);
  return (options) => new RemoteServer(secureUrl(launch.url), { current: async () => credential }, options);
};
