import { printable } from "../../base/printable.ts";
import { notWaiting, type Scope, type Waiting } from "../../guard/approvals/questions.ts";
import { canEndorse, describeHidden, HANDLE_ID, unknownHandle } from "../../guard/handles/rows.ts";
import type { Operator } from "../../guard/operator.ts";
import { asOperator } from "../../guard/operator.ts";
import { loadPolicy, type Policy } from "../../guard/policy/policy.ts";
import { isTrusted } from "../../kernel/label.ts";
import { colour, confirm, EXIT, type ExitCode, print, printJson, prompt, requireTerminal } from "../terminal.ts";

export interface ApproveFlags {
  readonly policy: string;
  readonly store?: string;
  readonly json?: boolean;
}

const CHOICES: Record<Scope, { keys: string[]; text: string }> = {
  once: { keys: ["y", "yes", "once"], text: "yes, this call once" },
  conversation: { keys: ["c", "conversation"], text: "yes, and this destination for the conversation" },
  project: { keys: ["p", "project"], text: "yes, and this destination for the project" },
};

const list = (waiting: readonly Waiting[], json: boolean): ExitCode => {
  if (json) printJson({ waiting: waiting.map(({ id, conversation, tool }) => ({ id, conversation, tool })) });
  else if (waiting.length === 0) print("No call is waiting.");
  else
    print(
      ...waiting.map(
        ({ id, conversation, tool }) => `${id}  ${printable(tool)}  ${colour.dim(printable(conversation))}`,
      ),
    );
  return EXIT.fine;
};

const answer = async (operator: Operator, { id, text, scopes }: Waiting): Promise<ExitCode> => {
  print(
    text,
    "",
    ...scopes.map((scope) => `  ${colour.bold(CHOICES[scope].keys[0])}  ${CHOICES[scope].text}`),
    `  ${colour.bold("n")}  no`,
  );
  const typed = await prompt("Allow it? [n] ");
  const scope = scopes.find((each) => CHOICES[each].keys.includes(typed));
  await operator.answerParked(id, scope ?? false);
  print(scope ? "Approved. Ask the agent to make the same call again." : "Not approved.");
  return scope ? EXIT.fine : EXIT.findings;
};

const endorse = async (operator: Operator, policy: Policy, name: string): Promise<ExitCode> => {
  const label = await operator.storedLabel(policy, name);
  if (label === undefined || (isTrusted(label) && !label.secret)) {
    print(`Nothing untrusted or secret is on record for the store "${printable(name)}".`);
    return EXIT.fine;
  }
  const seen = [
    ...label.sources.map((source) => `untrusted content from ${source.name}`),
    ...(label.secret ? [`a secret from ${label.secret.name}`] : []),
  ];
  print(
    `The store "${printable(name)}" was written by conversations that had seen:`,
    ...seen.map((line) => `  ${printable(line)}`),
  );
  const lowered =
    (await confirm("Have you checked that it holds no planted text and no secret?")) &&
    (await operator.endorseStore(policy, name, label));
  print(lowered ? "Its label is lowered." : "Its label stands.");
  return lowered ? EXIT.fine : EXIT.findings;
};

const reviewHandle = async (operator: Operator, id: string): Promise<ExitCode> => {
  const hidden = await operator.lookUpHandle(id);
  if (hidden === undefined) throw unknownHandle();
  print(describeHidden(hidden));
  if (isTrusted(hidden.label) || !canEndorse(hidden)) return EXIT.fine;
  const accepted = await confirm("Let the agent use it as if you had typed it?");
  if (accepted) await operator.endorseHandle(id, hidden);
  print(accepted ? "Endorsed." : "It stays untrusted.");
  return accepted ? EXIT.fine : EXIT.findings;
};

export const approve = (id: string | undefined, flags: ApproveFlags): Promise<ExitCode> => {
  if (id !== undefined || flags.store !== undefined)
    requireTerminal("approve", "run it yourself, in a terminal of your own");
  return asOperator(async (operator) => {
    if (flags.store !== undefined) return endorse(operator, loadPolicy(flags.policy), flags.store);
    const handle = HANDLE_ID.exec(id ?? "")?.[0];
    if (handle !== undefined) return reviewHandle(operator, handle);
    const waiting = await operator.waitingQuestions();
    if (id === undefined) return list(waiting, flags.json === true);
    const found = waiting.find((each) => each.id === id);
    if (found === undefined) throw notWaiting();
    return answer(operator, found);
  });
};
