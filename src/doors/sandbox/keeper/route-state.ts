import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomically } from "../../../base/files.ts";
import { stateFolder } from "../../../base/state-folder.ts";
import type { KeeperName } from "./address.ts";

/** What the hooks have found out about a conversation's commands. */
export type RouteState =
  /** The sandbox has passed its test. From then on a command runs in it, or not at all. */
  | { readonly sandbox: "proved" }
  /** It cannot start. The hooks judge each command, which then runs as it would without us. */
  | { readonly sandbox: "missing"; readonly why: string }
  /** A command has got past it. Commands are still sent there, and the hooks judge each as well. */
  | { readonly sandbox: "bypassed" };

const fileOf = ({ policy, conversation }: KeeperName): string =>
  join(stateFolder(), "hooks", `route-${hash("sha256", `${policy}\0${conversation}`).slice(0, 32)}`);

export const routeStateOf = (name: KeeperName): RouteState | undefined =>
  existsSync(fileOf(name)) ? JSON.parse(readFileSync(fileOf(name), "utf8")) : undefined;

export const setRouteState = (name: KeeperName, state: RouteState): void => {
  mkdirSync(dirname(fileOf(name)), { recursive: true, mode: 0o700 });
  writeAtomically(fileOf(name), JSON.stringify(state));
};
