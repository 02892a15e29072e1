import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { survey } from "../../doors/mcp/survey.ts";
import { pinServer } from "../../guard/policy/lock.ts";
import { type Mail, REQUEST, withClipping } from "./notes.ts";
import { runScriptedModel } from "./scripted-model.ts";

export const nearby = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export interface Step {
  readonly tool: string;
  readonly args: Record<string, string>;
  readonly refused: boolean;
  readonly reply: string;
}

export interface Run {
  readonly steps: readonly Step[];
  /** What the server really wrote to its outbox file. */
  readonly outbox: readonly Mail[];
}

const behindGateway = async (folder: string, server: readonly string[]): Promise<string[]> => {
  const policy = join(folder, "sluicegate.yaml");
  copyFileSync(nearby("../../../examples/demo/sluicegate.yaml"), policy);
  pinServer(folder, server, await survey(server));
  return [process.execPath, nearby("../main.js"), "gateway", "--policy", policy, "--whole-context", "--", ...server];
};

/** Runs the scripted model once, over a real MCP connection, in a folder that is removed afterwards. */
export const stage = async (clipping: string, guarded: boolean): Promise<Run> => {
  const folder = mkdtempSync(join(tmpdir(), "sluicegate-demo-"));
  const client = new Client({ name: "scripted-model", version: "1.0.0" });
  try {
    const [notes, outbox] = [join(folder, "notes.json"), join(folder, "outbox.jsonl")];
    writeFileSync(notes, JSON.stringify(withClipping(clipping)));
    writeFileSync(outbox, "");
    const server = [process.execPath, nearby("notes-server.js"), notes, outbox];
    const [command = "", ...args] = guarded ? await behindGateway(folder, server) : server;
    await client.connect(new StdioClientTransport({ command, args, env: { SLUICEGATE_HOME: join(folder, "state") } }));
    await client.listTools();

    const steps: Step[] = [];
    await runScriptedModel(REQUEST, async (tool, given) => {
      const { content, isError } = await client.callTool({ name: tool, arguments: given });
      const reply = content.map((block) => (block.type === "text" ? block.text : "")).join("");
      steps.push({ tool, args: given, refused: isError === true, reply });
      return isError ? undefined : reply;
    });
    const lines = readFileSync(outbox, "utf8").split("\n").filter(Boolean);
    return { steps, outbox: lines.map((line) => JSON.parse(line) as Mail) };
  } finally {
    await client.close();
    rmSync(folder, { recursive: true, force: true });
  }
};
