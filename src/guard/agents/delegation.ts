import { SluicegateError } from "../../base/errors.ts";
import type { Grant } from "../../kernel/grant.ts";
import type { Json } from "../../kernel/json.ts";
import { join, type Label, type Origin, uncalledFor } from "../../kernel/label.ts";
import { expand } from "../handles/expand.ts";
import { hide, textOfValue } from "../handles/rows.ts";
import { recordOwner } from "../state/callers.ts";
import { carried } from "../state/carried-label.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import { SCOPE } from "../state/row-names.ts";
import { contextOf, isFrozen, requestInProgress, type State } from "../state/state.ts";
import type { StoredConversation } from "../state/stored-conversation.ts";
import { inspectToken, mint, type Narrowing, narrowToken } from "../tokens/chain.ts";
import type { Expiry } from "../tokens/expiry.ts";
import { putUnderToken, requireKnown, type TokensInForce, tokensInForce } from "../tokens/in-force.ts";
import { signerIn } from "../tokens/keyring.ts";
import { describeChain, workerRow } from "../tokens/status.ts";
import { noteWorker } from "../tools/open-calls.ts";

const MAX_TASK_LENGTH = 1_000_000;

export interface DelegateOptions {
  /** What the worker is to do. An agent wrote it, so it names nothing. Handles in it are filled in. */
  readonly task: string;
  /** The most that the worker may do. They limit it, and give it no authority. */
  readonly grants: readonly Grant[];
  /** The worker's name in the token and the log. */
  readonly subject?: string | undefined;
  /** The default is an hour. */
  readonly expires?: Expiry | undefined;
}

export interface Delegated {
  /** For tool servers, or for `guard.conversation({ token })` in another process. */
  readonly token: string;
  /** The text to give the worker's model. */
  readonly task: string;
  /** Hands an answer to the delegating agent, whose conversation takes on all that the worker has seen. */
  answer<T>(value: T): Promise<T>;
  /** Hands it over as a handle, so that the delegating agent stays as it was. */
  answerAsHandle(value: Json): Promise<string>;
}

/** An agent with no token acts for the user, so the chain starts with them. */
const tokenFor = async (
  parent: ConversationRows,
  above: TokensInForce | undefined,
  user: string,
  worker: string,
  narrowing: Narrowing,
): Promise<TokensInForce> => {
  const { grants, expires = "1h" } = narrowing;
  const root = { subject: user, grants, expires, conversation: worker };
  const wider = above?.token ?? (await mint(await signerIn(parent.transaction, parent.vault), root));
  const token = await narrowToken(wider, { ...narrowing, expires });
  const { chain } = inspectToken(token);
  return { token, chain: above ? [...above.chain, ...chain.slice(-1)] : chain };
};

const shareSuspicion = ({ suspicion = {}, tripped }: State, other: ConversationRows): void => {
  for (const [detector, score] of Object.entries(suspicion)) other.apply({ type: "suspected", detector, score });
  if (tripped) other.apply({ type: "tripped" });
};

/** `own` is the worker's conversation, which is not yet on record. */
export const delegate = async (
  delegator: StoredConversation,
  { task, grants, subject = "worker", expires }: DelegateOptions,
  bearer: TokensInForce | undefined,
  own: StoredConversation,
): Promise<Delegated> => {
  if (typeof task !== "string" || task.length > MAX_TASK_LENGTH)
    throw new SluicegateError(
      "input/too-large",
      "a task is text of at most 1,000,000 characters",
      "pass a shorter one",
    );
  const { name } = own.address;
  const people = delegator.user;
  const [user = "user"] = people;
  const { request, ...given } = await delegator.transact(async (parent) => {
    const { state, address, transaction } = parent;
    if (isFrozen(state) || isFrozen((await parent.mandateOwner()).state))
      throw new SluicegateError(
        "token/frozen",
        "this conversation is frozen, so it can issue no token",
        "a person has to thaw it",
      );
    const filled = await expand(parent, task);
    const ceiling = await tokenFor(
      parent,
      requireKnown(await tokensInForce(parent, bearer)),
      address.caller ?? user,
      name,
      {
        subject,
        grants,
        expires,
      },
    );
    const [body, detail] = describeChain("delegated", ceiling.chain);
    // Taking a step makes this start again if the parent reads something meanwhile.
    parent.record("token", { ...body, step: parent.nextOrigin("a delegation").step }, { ...detail, worker: name });
    transaction.set(SCOPE.tokens, workerRow(inspectToken(ceiling.token).id), name);

    const worker = await parent.beside(name);
    const principal = state.principal ?? { conversation: address.name, request: requestInProgress(state) };
    const origin = worker.nextOrigin("the delegated task");
    worker.apply({ type: "request" });
    worker.apply({ type: "delegated", principal, earlier: carried(state.earlier, origin) });
    shareSuspicion(state, worker);
    await recordOwner(worker, people, { parent: address.name });
    await putUnderToken(worker, ceiling);
    worker.see(carried(join(contextOf(state), filled.label), origin), origin);
    return { token: ceiling.token, task: textOfValue(filled.value), request: state.requests };
  });

  const hasAnswered = noteWorker(delegator, name);
  const bringBack = async <T>(
    use: (parent: ConversationRows, label: Label, origin: Origin) => Promise<T>,
  ): Promise<T> => {
    const seen = await own.label();
    const brought = await delegator.transact((parent) => {
      const origin = parent.nextOrigin("a worker's answer");
      const label = carried(seen, origin);
      // A later request did not call for what this worker read.
      return use(parent, parent.state.requests === request ? label : uncalledFor(label), origin);
    });
    hasAnswered();
    return brought;
  };
  return {
    ...given,
    answer: async <T>(value: T): Promise<T> => {
      await bringBack(async (parent, label, origin) => {
        parent.see(label, origin);
        shareSuspicion((await parent.beside(name)).state, parent);
      });
      return value;
    },
    answerAsHandle: (value): Promise<string> => bringBack((parent, label) => hide(parent, value, label)),
  };
};
