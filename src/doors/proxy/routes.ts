import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { SluicegateError } from "../../base/errors.ts";
import { readBody, TooLarge } from "../../base/http.ts";
import { printable } from "../../base/printable.ts";
import { Transcript } from "../../guard/history/transcript.ts";
import type { Model } from "../../guard/models/model.ts";
import { TokenError } from "../../guard/tokens/chain.ts";
import { admission, type Env, PATH_AS_SENT, preflight, type Service } from "../http/admission.ts";
import { BadBearer } from "../http/jwt.ts";
import { countRequests, metrics, readiness } from "../http/operations.ts";
import type { Principal } from "../http/principals.ts";
import { Rejection, send } from "../http/reply.ts";
import type { Config, Settings } from "./config.ts";
import { type Fields, isFields } from "./fields.ts";
import { badRequest, type Format } from "./format.ts";
import { chat } from "./formats/chat.ts";
import { messages } from "./formats/messages.ts";
import { responses } from "./formats/responses.ts";
import { Intake } from "./intake.ts";
import { Outlet } from "./outlet.ts";
import { conversationNamed, type Sender, Threads } from "./threads.ts";
import { Turn } from "./turn.ts";
import { Upstream } from "./upstream.ts";

const FORMATS = [chat, responses, messages];
/** No call can come back from these. Every other route is refused. */
const HARMLESS =
  /^(?:GET \S*\/models(?:\/[^/]+){0,2}|POST \S*\/(?:embeddings|moderations|messages\/count_tokens|responses\/input_tokens))$/;
/** The provider must read the path as we do, so it has no dot segment and no escape but that of a model's name. */
const PLAIN_PATH = /^(?:\/(?!\.)(?:[\w.:@~-]|%3A)+)+$/i;

export interface ModelProxy extends Service {
  readonly config: Config;
  readonly settings: Settings;
  readonly warn: (text: string) => void;
}

const formatAt = (path: string): Format | undefined => FORMATS.find((format) => path.endsWith(format.path));

const bodyIn = (text: string): Fields => {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    throw badRequest("The request's body is not JSON.");
  }
  if (isFields(body)) return body;
  throw badRequest("The request's body is not a JSON object.");
};

const senderOf = ({ headers }: IncomingMessage, principal: Principal, { auth }: Config): Sender => {
  const [claimed, name] = [headers["x-sluicegate-caller"], headers["x-sluicegate-conversation"]].map((each) =>
    each?.toString(),
  );
  if (auth && claimed !== undefined && claimed !== principal.caller.id)
    throw new Rejection(403, "x-sluicegate-caller names another caller than the credential does.");
  if (name === "") throw badRequest("x-sluicegate-conversation is empty.");
  const caller = auth ? principal.caller : claimed === undefined ? undefined : { id: claimed };
  return {
    caller,
    bearer: principal.token,
    conversation: principal.boundTo ?? (name && conversationNamed(name, caller)),
  };
};

const plannerOf = (format: Format, upstream: Upstream, model: string, warn: ModelProxy["warn"]): Model => {
  return async ({ system, prompt }): Promise<string> => {
    const reply = await upstream.ask(format.prompt(model, system, prompt)).catch((error: Error) => {
      warn(`the planner failed, so this request has no mandate: ${error.message}`);
      throw error;
    });
    const said = (format.blocksOf(reply) ?? []).flatMap((block) => format.saidIn(block));
    return said.flatMap(({ text, isAside }) => (isAside ? [] : text)).join("");
  };
};

const rejectionFor = (error: Error, { warn }: ModelProxy): Rejection => {
  if (error instanceof Rejection) return error;
  if (error instanceof TooLarge) return new Rejection(413, "The request is too large. It was not passed on.");
  if (error instanceof BadBearer || error instanceof TokenError) return new Rejection(401, error.message);
  if (error instanceof SluicegateError && ["input", "tripped", "withheld"].includes(error.code))
    return badRequest(error.message);
  if (error instanceof RangeError) return badRequest("The request or its answer is nested too deeply.");
  // The cause may name the database or the identity provider, so it is for the operator.
  if (error.name !== "AbortError") warn(`could not serve a request: ${printable(error.message, 500)}`);
  return new Rejection(503, "Sluicegate could not check this request, so no call was passed on. Try again soon.");
};

/** In the provider's own shape, so that its client shows the reason. */
const sendRejection = (
  request: IncomingMessage,
  response: ServerResponse,
  { status, message, particulars }: Rejection,
): Response => {
  const format = formatAt(request.url?.split("?")[0] ?? "") ?? (request.headers["anthropic-version"] ? messages : chat);
  if (!response.headersSent) return send(response, status, format.error(status, message), particulars.headers);
  if (!response.writableEnded) new Outlet(response, format).lastEvents([format.errorEvent(message)], true);
  return RESPONSE_ALREADY_SENT;
};

export const routes = (proxy: ModelProxy): Hono<Env> => {
  const { config, settings, guard, site, warn } = proxy;
  const maxBytes = config.limits.messageMb * 1_000_000;
  const [threads, intake] = [new Threads(guard), new Intake(guard, settings, warn)];

  const relay = async (
    request: IncomingMessage,
    response: ServerResponse,
    path: string,
    principal: Principal,
  ): Promise<void> => {
    const format = request.method === "POST" ? formatAt(path) : undefined;
    if (!PLAIN_PATH.test(path) || !(format ?? HARMLESS.test(`${request.method} ${path}`)))
      throw new Rejection(
        403,
        "Sluicegate does not pass this route on, since a call could get past it that way. Use chat completions, responses or messages.",
      );
    if (request.headers["content-encoding"]) throw new Rejection(415, "Send the request uncompressed.");
    if (Number(request.headers["content-length"]) > maxBytes) throw new TooLarge();
    const text = await readBody(request, maxBytes);
    const upstream = new Upstream(settings.upstream, request, response, maxBytes);
    const outlet = new Outlet(response, format ?? chat);
    if (format === undefined) {
      const answer = await upstream.send(text || undefined);
      outlet.copyHead(answer);
      return pipeline(answer, response);
    }

    const body = bodyIn(text);
    const [asked, sender] = [format.read(body), senderOf(request, principal, config)];
    await intake.checkTools(asked);
    const transcript = new Transcript(asked.history);
    const thread = await threads.of(transcript, sender, text.length);
    outlet.header("x-sluicegate-conversation-id", encodeURI(thread.conversation.id));
    const planner = settings.planner === undefined ? undefined : plannerOf(format, upstream, settings.planner, warn);
    const arrival = { asked, transcript, sender, thread, planner };
    // The retry of a refused request has been taken in already.
    const ownWords = thread.isRepeat && thread.approved.length > 0 ? [] : await intake.take(arrival);
    await new Turn({ ...arrival, ownWords, format, settings, upstream, outlet }).answer(body, text);
  };

  return (
    new Hono<Env>(PATH_AS_SENT)
      .use(countRequests(proxy, "route", (path) => formatAt(path)?.path ?? "other"))
      // A probe comes by whatever address the replica has, and learns nothing else.
      .all("/healthz", ({ env }) => send(env.outgoing, 200, "alive\n"))
      .all("/readyz", readiness(proxy))
      .use(({ env }, next) => {
        site.check(env.incoming, env.outgoing);
        return next();
      })
      .options("*", preflight)
      .all("/metrics", metrics(proxy))
      .all("*", admission(proxy), async ({ env, req, var: { principal } }) => {
        if (proxy.isDraining) throw new Rejection(503, "This replica is shutting down. Try again.");
        await relay(env.incoming, env.outgoing, req.path, principal);
        return RESPONSE_ALREADY_SENT;
      })
      .onError((error, { env }) => sendRejection(env.incoming, env.outgoing, rejectionFor(error, proxy)))
  );
};
