import { homedir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";

// MCP clients start servers without XDG_STATE_HOME. Following it would send the gateway and `approve` to different folders.
const defaultFolder = (): string =>
  process.platform === "linux"
    ? join(homedir(), ".local", "state", "sluicegate")
    : envPaths("sluicegate", { suffix: "" }).data;

export const stateFolder = (): string => resolve(process.env.SLUICEGATE_HOME || defaultFolder());
