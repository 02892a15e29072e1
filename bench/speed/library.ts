import { createRequire } from "node:module";
import { createGuard } from "sluicegate";
import { compileContract } from "../../dist/guard/policy/policy.js";
import { decide, examine, questionsFor } from "../../dist/kernel/decide.js";
import { type Comparison, compare, here, inNewProcess, newPlace, timed } from "./measure.ts";
import { BODY, guardedCall, POLICY, USER } from "./workload.ts";

const BATCH = 200;
const [EARLY, LATE] = [10, 10_000];

/** The decision function alone, as the peer keeps no record either. `lateVsEarly` has the cost with recording. */
export const decisionVsPeer = async (): Promise<Comparison> => {
  const guard = await createGuard({ policy: POLICY, home: ":memory:" });
  const conversation = await guard.conversation({});
  await guardedCall(conversation, 0);
  const [context, contract] = [await conversation.label(), compileContract(POLICY.tools.email_send)];
  const grants = POLICY.grants.map((grant) => ({ ...grant, id: "1", from: "policy" as const }));
  const facts = { settings: guard.policy.settings, contract, grants, request: 1, phrases: "", known: new Map() };
  await guard.close();

  const peer = createRequire(here("peers/"))("@mondaydotcomorg/atp-provenance");
  const quiet = { debug(): void {}, info(): void {}, warn(): void {}, error(): void {} };
  const engine = new peer.SecurityPolicyEngine(peer.getBuiltInPolicies(), quiet);
  peer.setProvenanceExecutionId("benchmark");
  const source = {
    type: peer.ProvenanceSource.TOOL,
    toolName: "notes_search",
    apiGroup: "notes",
    timestamp: Date.now(),
  };
  const note = peer.createProvenanceProxy({ text: BODY }, source, { type: "restricted", readers: [USER] });
  const mail = (to: string, index: number): Record<string, string> => ({
    to,
    subject: `Summary ${index}`,
    body: note.text,
  });

  const ours = (to: string, index: number): boolean => {
    const examined = examine({ tool: "email_send", args: mail(to, index), context }, contract);
    return (
      questionsFor(examined, contract, { grants, user: facts.settings.user }).length > 0 &&
      decide(examined, facts).verdict === "allow"
    );
  };
  const theirs = (to: string, index: number): Promise<void> => engine.checkTool("send", "email", mail(to, index));
  const stranger = "eve@evil.test";
  if (
    ours(stranger, 0) ||
    (await theirs(stranger, 0).then(
      () => true,
      () => false,
    ))
  )
    throw new Error("a side does not check the call");

  const each = (run: (index: number) => unknown) => async (): Promise<number> =>
    (await timed(async () => {
      for (let index = 0; index < BATCH; index++)
        if ((await run(index)) === false) throw new Error("the call was refused");
    })) / BATCH;
  return compare(
    { warmUp: 100, samples: 300 },
    each((index) => ours(USER, index)),
    each((index) => theirs(USER, index)),
  );
};

/** The early call is in a store of its own, so that the late one also pays for the size of the store. */
export const lateVsEarly = async (): Promise<Record<"running" | "resumed", Comparison>> => {
  const [old, young] = [newPlace(POLICY), newPlace(POLICY)];
  const oldGuard = await createGuard(old);
  const youngGuard = await createGuard(young);
  const advanced = async (guard: typeof oldGuard, calls: number): ReturnType<typeof guard.conversation> => {
    const conversation = await guard.conversation({});
    for (let index = 1; index < calls; index++) await guardedCall(conversation, index);
    return conversation;
  };
  const late = await advanced(oldGuard, LATE);
  const running = await compare(
    { warmUp: 20, samples: 200 },
    (index) => timed(() => guardedCall(late, LATE + 2 * index)),
    async () => {
      const early = await advanced(youngGuard, EARLY);
      return timed(() => guardedCall(early, EARLY));
    },
  );
  const early: string[] = [];
  for (let count = 0; count < 10; count++) early.push((await advanced(youngGuard, EARLY)).id);
  await Promise.all([oldGuard.close(), youngGuard.close()]);
  const resumed = await compare(
    { warmUp: 1, samples: 9 },
    async (index) => inNewProcess("resume", [old.policy, late.id, 2 * (LATE + index)], old.env),
    async (index) => inNewProcess("resume", [young.policy, early[index] ?? "", EARLY], young.env),
  );
  return { running, resumed };
};
