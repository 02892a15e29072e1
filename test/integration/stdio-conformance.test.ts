import { conforms } from "../conformance/suite.ts";
import { rawClient, throughGateway } from "../support/gateway.ts";

// Each row starts two processes, which is too slow for the quick suite.
conforms("the stdio gateway", async ({ policy, server, env }) => {
  const client = await rawClient(throughGateway(policy, server, ["--whole-context"]), { env });
  return client.call;
});
