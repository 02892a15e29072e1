import type { IncomingMessage, ServerResponse } from "node:http";
import { SluicegateError } from "../../../base/errors.ts";
import { readBody } from "../../../base/http.ts";
import type { Backend } from "./backend.ts";
import type { Principal } from "./principals.ts";
import { allowOnly, Rejection, sendJson, sendText } from "./reply.ts";

const MAX_CODE_BYTES = 32_000;

/** Where the browser returns. Anyone can open it, so it changes nothing, and shows what it was given only in Base64. */
export const showCode = (query: string, response: ServerResponse): void => {
  if (!new URLSearchParams(query).has("code")) throw new Rejection(400, "The sign-in did not succeed. Begin again.");
  const lines = [
    "To finish signing in, send this code as the body of a second POST to the address where you began.",
    "If you did not begin this yourself, close the page. Whoever asks you for the code wants your account.",
    "",
    Buffer.from(query).toString("base64url"),
  ];
  sendText(response, 200, `${lines.join("\n")}\n`, { "referrer-policy": "no-referrer" });
};

/** An empty POST begins a login, one with the code finishes it, and DELETE forgets it. */
export const handleLogin = async (
  request: IncomingMessage,
  response: ServerResponse,
  { backend, principal, base }: { readonly backend: Backend; readonly principal: Principal; readonly base: string },
): Promise<void> => {
  const { oauth } = backend;
  const { id } = principal.caller;
  if (oauth === undefined) throw new Rejection(404, "This server has no `oauth` in the config.");
  allowOnly(request.method, "POST", "DELETE");
  if (principal.token !== undefined)
    throw new Rejection(403, "A capability token cannot change a login. Use your JWT.");
  if (request.method === "DELETE") {
    await oauth.forget(id);
    return sendJson(response, 200, { signedIn: false });
  }
  const code = (await readBody(request, MAX_CODE_BYTES)).trim();
  const conversation = await backend.conversationOf(principal);
  try {
    if (code === "") return sendJson(response, 200, { open: await oauth.begin(id, conversation, base) });
    await oauth.finish(id, conversation, new URLSearchParams(Buffer.from(code, "base64url").toString()));
    sendJson(response, 200, { signedIn: true });
  } catch (error) {
    throw error instanceof SluicegateError && error.code === "server" ? new Rejection(502, error.message) : error;
  }
};
