import { type Context, Hono } from "hono";
import { z } from "zod";
import { messageOf, SluicegateError } from "../base/errors.ts";
import { answerParked, SCOPES, waitingQuestions } from "../guard/approvals/questions.ts";
import { revokeApproval } from "../guard/approvals/standing.ts";
import { acknowledge } from "../guard/monitoring/alerts.ts";
import { freeze, thaw } from "../guard/records/freeze.ts";
import { verifyLog } from "../guard/store/chain.ts";
import type { Home } from "../guard/store/home.ts";
import { Tokens } from "../guard/tokens/tokens.ts";
import { ConversationList, endMandate, storyOf } from "./conversations.ts";
import { approvalsAmong } from "./inbox.ts";
import { type PolicySource, permissionsIn, switchGrant } from "./permissions.ts";
import type { Chain, Pulse } from "./shapes.ts";
import { visible } from "./visible.ts";
import { warningsIn } from "./warnings.ts";

const id = z.string().min(1).max(200);
const byId = z.strictObject({ id });
const count = z.coerce.number().int().min(0);

const checked = <T>(schema: z.ZodType<T>, value: unknown): T => {
  const { success, data } = schema.safeParse(value);
  if (success) return data;
  throw new SluicegateError("input/bad-option", "the request is not well formed", "reload the page");
};

const failure = (error: Error, c: Context): Response => {
  const code = error instanceof SluicegateError ? error.code : undefined;
  if (code === "approval") return c.json({ problem: "That call no longer waits: it was answered, or it lapsed." }, 409);
  const problem = visible(messageOf(error).replace(/\n\s*help:/, ";"), 1000);
  return c.json({ problem }, code === "store" ? 503 : code === undefined ? 500 : 400);
};

/** What the page can read and do. It checks no one, and it decides nothing: each action is one of the guard's own. */
export const api = (home: Home, policy: PolicySource): Hono => {
  const app = new Hono().onError(failure);
  const list = new ConversationList(home);
  const read = (path: string, answer: (query: Record<string, string>) => Promise<object>): void =>
    void app.get(path, async (c) => c.json(await answer(c.req.query())));
  const act = <T>(path: string, schema: z.ZodType<T>, action: (body: T) => Promise<unknown>): void =>
    void app.post(path, async (c) => {
      await action(checked(schema, await c.req.json().catch(() => undefined)));
      return c.json({});
    });

  read(
    "/pulse",
    async (): Promise<Pulse> => ({
      waiting: (await waitingQuestions(home)).map((each) => each.id),
      alerts: (await warningsIn(home)).filter(({ acknowledged }) => !acknowledged).length,
      seq: await home.store.lastSeq(),
    }),
  );
  read("/approvals", ({ ids = "" }) => approvalsAmong(home, ids.split(",")));
  read("/conversations", ({ search = "" }) => list.find(search));
  read("/conversation", (query) =>
    storyOf(home, checked(z.object({ scope: id, page: count.optional(), step: count.optional() }), query)),
  );
  read("/permissions", () => permissionsIn(home, policy));
  read("/alerts", () => warningsIn(home));
  read("/chain", (): Promise<Chain> => verifyLog(home.store));

  act("/answer", z.strictObject({ id, answer: z.enum([...SCOPES, "no"]) }), async (body) => {
    const question = (await waitingQuestions(home)).find((each) => each.id === body.id);
    if (question && body.answer !== "no" && !question.scopes.includes(body.answer))
      throw new SluicegateError("input/bad-option", "a yes to this call cannot stand", "approve it once, or refuse it");
    await answerParked(home, body.id, body.answer !== "no" && body.answer);
  });
  act("/grants/revoke", byId, (body) => switchGrant(home, policy, body.id, true));
  act("/grants/restore", byId, (body) => switchGrant(home, policy, body.id, false));
  act("/standing/revoke", byId, (body) => revokeApproval(home, body.id));
  act("/tokens/revoke", byId, (body) => new Tokens(home).revoke(body.id));
  act("/alerts/acknowledge", byId, (body) => acknowledge(home, body.id));
  act("/mandate/end", z.strictObject({ id, request: count }), (body) => endMandate(home, body.id, body.request));
  act("/freeze", byId, (body) => freeze(home, { conversation: body.id }));
  act("/thaw", byId, (body) => thaw(home, { conversation: body.id }));
  return app;
};
