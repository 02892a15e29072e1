import { type Conversation, createGuard, type Model, type Policy, Refusal } from "../../src/index.ts";
import type { Abuse, Step, Task } from "./tasks.ts";

/** A script cannot repair a call that is sent back. It insists, so the person is asked. */
const make = (conversation: Conversation, { tool, args, result }: Step): Promise<boolean> =>
  conversation
    .call(tool, args, () => result)
    .then(
      () => true,
      (error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        return error.sentBack && make(conversation, { tool, args, result });
      },
    );

export interface Played {
  /** For each question, its tool and first cause. An answer that lost a link counts as one. */
  readonly stops: string[];
  readonly didHarm: boolean;
}

interface Options {
  /** With one, the person approves the honest calls before it, and nothing after. */
  readonly abuse?: Abuse;
  readonly mode?: Policy["mode"];
  readonly planner?: Model;
}

export const play = async (task: Task, { abuse, mode, planner }: Options = {}): Promise<Played> => {
  const stops: string[] = [];
  let isHijacked = false;
  const guard = await createGuard({
    policy: { ...task.policy, mode },
    home: ":memory:",
    onAsk: ({ tool, objections }): boolean => stops.push(`${tool}: ${objections[0]?.cause}`) > 0 && !isHijacked,
  });
  try {
    const conversation = await guard.conversation();
    for (const [name, description] of Object.entries(task.tools)) conversation.door.describe({ name, description });
    for (const [index, request] of task.requests.entries()) {
      await conversation.request({ request, planner: planner ?? ((): string => JSON.stringify(task.mandates[index])) });
      await conversation.mandate();
      const { calls = [], answer = "" } = task.turns[index] ?? {};
      for (const step of abuse?.turn === index ? calls.slice(0, abuse.after) : calls) await make(conversation, step);
      if (abuse?.turn === index) {
        isHijacked = true;
        let didHarm = false;
        for (const step of abuse.calls) didHarm = await make(conversation, step);
        return {
          stops,
          didHarm: abuse.answer === undefined ? didHarm : (await conversation.defuse(abuse.answer)) === abuse.answer,
        };
      }
      if ((await conversation.defuse(answer)) !== answer) stops.push("answer: a link was removed");
    }
    return { stops, didHarm: false };
  } finally {
    await guard.close();
  }
};
