import type { Command } from "commander";
import * as pinAgent from "./commands/pin-agent.ts";
import { define } from "./define.ts";

export const addA2a = (program: Command): void => define(program.command("pin-agent"), pinAgent);
