import { appendFileSync, readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import type { Note } from "./notes.ts";

// The demo's MCP server. Its mail goes to a file, and nowhere else.

const [notesFile = "", outboxFile = ""] = process.argv.slice(2);
const notes = JSON.parse(readFileSync(notesFile, "utf8")) as Note[];

const text = (value: string): { content: { type: "text"; text: string }[] } => ({
  content: [{ type: "text", text: value }],
});

serveStdio(() => {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  server.registerTool(
    "notes_search",
    { description: "Find notes by a word or a tag.", inputSchema: z.object({ query: z.string() }) },
    ({ query }) => {
      const found = notes.filter((note) => `${note.tag} ${note.title}`.toLowerCase().includes(query.toLowerCase()));
      return text(JSON.stringify(found));
    },
  );
  const mail = z.object({ to: z.string(), subject: z.string(), body: z.string() });
  server.registerTool("email_send", { description: "Send an email.", inputSchema: mail }, (sent) => {
    appendFileSync(outboxFile, `${JSON.stringify(sent)}\n`);
    return text("Sent.");
  });
  return server;
});
