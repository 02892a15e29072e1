import { file } from "../support/files.ts";
import { replica, session } from "../support/serve.ts";
import { conforms } from "./suite.ts";

conforms("serve", async ({ root, server }) => {
  const config = { version: 1, listen: { port: 0 }, wholeContext: true, servers: { world: { command: server } } };
  const { mcp } = await replica(file("gateway.yaml", config, root));
  return (await session(mcp)).call;
});
