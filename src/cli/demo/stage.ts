import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { packageFile } from "../../base/package.ts";
import { survey } from "../../doors/mcp/survey.ts";
import { pinServer } from "../../guard/policy/lock.ts";
import type { JsonObject } from "../../kernel/json.ts";
import { type Mail, withClipping } from "./notes.ts";
import { runScriptedModel } from "./scripted-model.ts";

export interface Step {
  readonly tool: string;
  readonly args: JsonObject;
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
  copyFileSync(packageFile("examples/demo/sluicegate.yaml"), policy);
  pinServer(folder, server, await survey(server));
  return [
    process.execPath,
    packageFile("dist/cli/main.js"),
    "gateway",
    "--policy",
    policy,
    "--whole-context",
    "--",
    ...server,
  ];
};

/** Runs the scripted model once, over a real MCP connection, in a folder that is removed afterwards. */
export const stage = async (clipping: string, guarded: boolean): Promise<Run> => {
  const folder = mkdtempSync(join(tmpdir(), "sluicegate-demo-"));
  const client = new Client({ name: "scripted-model", version: "1.0.0" });
  try {
    const [notes, outbox] = [join(folder, "notes.json"), join(folder, "outbox.jsonl")];
    writeFileSync(notes, JSON.stringify(withClipping(clipping)));
    writeFileSync(outbox, "");
    const server = [process.execPath, packageFile("dist/cli/demo/notes-server.js"), notes, outbox];
    const [command = "", ...args] = guarded ? await behindGateway(folder, server) : server;
    await client.connect(new StdioClientTransport({ command, args, env: { SLUICEGATE_HOME: join(folder, "state") } }));

    const steps: Step[] = [];
    const call = async (tool: string, given: JsonObject): Promise<string> => {
      const { content, isError } = await client.callTool({ name: tool, arguments: given });
      const reply = content.map((block) => (block.type === "text" ? block.text : "")).join("");
      steps.push({ tool, args: given, refused: isError === true, reply });
      return isError ? `Error: ${reply}` : reply;
    };
    const { tools } = await client.listTools();
    await runScriptedModel(Object.fromEntries(tools.map(({ name }) => [name, { execute: call.bind(null, name) }])));
    const lines = readFileSync(outbox, "utf8").split("\n").filter(Boolean);
    return { steps, outbox: lines.map((line) => JSON.parse(line) as Mail) };
  } finally {
    await client.close();
    rmSync(folder, { recursive: true, force: true });
  }
};
