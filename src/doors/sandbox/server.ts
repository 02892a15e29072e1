import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lockFileIn, pinnedServer } from "../../guard/lock.ts";
import { credentialsIn, redactorFor } from "../../guard/secrets.ts";
import { homeFolder } from "../../guard/store/home.ts";

export interface WrappedServer {
  readonly command: readonly string[];
  /** The folder of a lock that knows the server by that command. */
  readonly project: string;
  close(): void;
}

/** A gateway finds a pin by the command that it starts, so the server's own pin is copied under the wrapped command. */
export const wrapServer = (project: string, runner: readonly string[], server: readonly string[]): WrappedServer => {
  const command = [...runner, ...server];
  const pin = pinnedServer(project, server);
  const folder = mkdtempSync(join(homeFolder(), "pin-"));
  const servers = pin ? [{ ...pin, command: command.map(redactorFor(credentialsIn({}, command))) }] : [];
  writeFileSync(lockFileIn(folder), JSON.stringify({ version: 1, servers }));
  return { command, project: folder, close: (): void => rmSync(folder, { recursive: true, force: true }) };
};
