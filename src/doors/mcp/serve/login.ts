import type { Context } from "hono";
import { SluicegateError } from "../../../base/errors.ts";
import { readBody } from "../../../base/http.ts";
import type { Env } from "../../http/admission.ts";
import { allowOnly, Rejection, send } from "../../http/reply.ts";
import type { Backend } from "./backend.ts";
import type { Replica } from "./replica.ts";

const MAX_CODE_BYTES = 32_000;

/** Where the browser returns. Anyone can open it, so it changes nothing, and shows what it was given only in Base64. */
export const showCode = ({ env: { incoming, outgoing } }: Context<Env>): Response => {
  const query = incoming.url?.replace(/^[^?]*\??/, "") ?? "";
  if (!new URLSearchParams(query).has("code")) throw new Rejection(400, "The sign-in did not succeed. Begin again.");
  const lines = [
    "To finish signing in, send this code as the body of a second POST to the address where you began.",
    "If you did not begin this yourself, close the page. Whoever asks you for the code wants your account.",
    "",
    Buffer.from(query).toString("base64url"),
  ];
  return send(outgoing, 200, `${lines.join("\n")}\n`, { "referrer-policy": "no-referrer" });
};

/** An empty POST begins a login, one with the code finishes it, and DELETE forgets it. */
export const handleLogin = async (c: Context<Env>, backend: Backend, replica: Replica): Promise<Response> => {
  const { incoming, outgoing } = c.env;
  const principal = c.get("principal");
  await replica.principals.confirm(principal);
  const { oauth } = backend;
  const { id } = principal.caller;
  if (oauth === undefined) throw new Rejection(404, "This server has no `oauth` in the config.");
  allowOnly(incoming.method, "POST", "DELETE");
  if (principal.token !== undefined)
    throw new Rejection(403, "A capability token cannot change a login. Use your JWT.");
  if (incoming.method === "DELETE") {
    await oauth.forget(id);
    return send(outgoing, 200, { signedIn: false });
  }
  const code = (await readBody(incoming, MAX_CODE_BYTES)).trim();
  const base = replica.site.baseOf(incoming);
  const { conversation } = (await backend.routeOf(principal)).gateway;
  try {
    if (code === "") return send(outgoing, 200, { open: await oauth.begin(id, conversation, base) });
    await oauth.finish(id, conversation, new URLSearchParams(Buffer.from(code, "base64url").toString()));
    return send(outgoing, 200, { signedIn: true });
  } catch (error) {
    throw error instanceof SluicegateError && error.code === "server" ? new Rejection(502, error.message) : error;
  }
};
