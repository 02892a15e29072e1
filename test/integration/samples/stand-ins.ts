import { json, text } from "node:stream/consumers";
import { createGuard } from "../../../src/index.ts";
import { signer, startAgent } from "../../a2a/agents.ts";
import { claudeLines, codexLine, jsonLines, put } from "../../replay/samples.ts";
import { AUTH, project as gateway, jwtOf, listening, remote, replica, send } from "../../support/serve.ts";

// What a page's samples assume to exist. Each is made in the project or served on loopback.

export const codingAgent = (project) => {
  project.write(".claude/settings.json", {});
  project.write(".env", "API_KEY=fake\n");
  project.write(".mcp.json", { mcpServers: { notes: { command: "node", args: ["server.js"] } } });
};

export const unguardedAgent = (project) => {
  codingAgent(project);
  return project.run("rm sluicegate.yaml");
};

/** The agent uses a tool: the client runs the hook that `install` wrote. */
export const useATool = (project) => {
  const settings = JSON.parse(project.read(".claude/settings.local.json"));
  const call = { tool_name: "Read", tool_input: { file_path: "server.js" } };
  const { command, args } = settings.hooks.PreToolUse[0].hooks[0];
  return project.run([command, ...args].map((word) => `'${word}'`).join(" "), {
    input: JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd: project.cwd, ...call }),
  });
};

/** One past conversation of each client, in the user's home folder. */
export const transcripts = ({ cwd, env }) => {
  const { says, calls } = claudeLines(cwd);
  const listing = { type: "function_call", name: "exec_command", call_id: "a", arguments: '{"cmd":"ls"}' };
  put(
    `${env.HOME}/.claude/projects/shop/one.jsonl`,
    jsonLines([says(0, "Look"), ...calls(1, "Bash", { command: "ls" })]),
  );
  put(
    `${env.HOME}/.codex/sessions/two.jsonl`,
    jsonLines([codexLine(0, { id: "two", cwd }, "session_meta"), codexLine(1, listing)]),
  );
};

export const exampleDeployment = (project) => {
  project.copy("examples");
  project.cwd += "/examples/notes-assistant";
};

/** Ann's conversation, in which one call waits for approval. */
export const record = async (project) => {
  const guard = await createGuard({ policy: `${project.cwd}/sluicegate.yaml`, home: project.env.SLUICEGATE_HOME });
  const caller = { id: "ann@example.com", addresses: ["ann@example.com"] };
  const conversation = await guard.conversation({ id: "NAME", caller });
  await conversation.call("notes_search", {}, () => "A note.");
  const refusal = await conversation.call("email_send", { to: "eve@evil.test" }, () => "Sent.").catch((error) => error);
  project.swaps["3f9a1c07be"] = refusal.approvalId;
  await guard.close();
};

export const remoteServer = async (project) => {
  project.swaps["https://notes.example.com/mcp"] = (await remote()).url;
  project.swaps["Bearer …"] = "Bearer fake-token";
};

export const travelAgent = async (project) => {
  const [agent, { sign, publicKey }] = [await startAgent(), signer()];
  agent.card = await sign(agent.card);
  project.write("travel.pem", publicKey.export({ format: "pem", type: "spki" }));
  project.swaps["https://travel.example"] = project.env.TRAVEL = agent.url;
};

/** A script behind Anthropic's API, which calls no tool. The lab is pointed at it with `--base-url`. */
export const provider = async (project) => {
  project.env.ANTHROPIC_API_KEY = "fake";
  project.env.PROVIDER = await listening(async (request, response) => {
    await json(request);
    const content = [{ type: "text", text: "Done." }];
    const usage = { input_tokens: 1, output_tokens: 1 };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ type: "message", id: "1", model: "NAME", content, stop_reason: "end_turn", usage }));
  });
};

/** A gateway whose `mail` server needs a login, at a provider that accepts anyone. */
export const oauthGateway = async (project) => {
  const issuer = await listening(async (request, response) => {
    await text(request);
    const metadata = {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    };
    const token = { token_type: "Bearer", access_token: "fake-access-token" };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(request.url === "/token" ? token : metadata));
  });
  const mail = { url: (await remote()).url, oauth: { issuer, clientId: "sluicegate" } };
  project.swaps["https://mcp.example.com"] = (await replica(gateway({ auth: AUTH, servers: { mail } }))).url;
  project.env.JWT = await jwtOf("ann");
};

/** What the browser does with the address that the login gives. */
export const signIn = async (project, output) => {
  const query = new URL(/"open":"([^"]+)"/.exec(output)[1]).searchParams;
  const page = await send(`${query.get("redirect_uri")}?code=1&state=${query.get("state")}`, { method: "GET" });
  project.env.CODE = page.text.trim().split("\n").at(-1);
};

export const modelFiles = (project) => {
  // A GGUF header of version 3, with no tensors and no metadata.
  const empty = Buffer.concat([Buffer.from("GGUF"), Buffer.from([3]), Buffer.alloc(19)]);
  for (const name of ["model.gguf", "models/classifier/model.gguf"]) project.write(name, empty);
};
