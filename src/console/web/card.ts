import type { Approval, Datum, Scope } from "../shapes.ts";
import { bullets, button, byline, type Child, code, foreign, h, linkTo, muted, plural } from "./dom.ts";
import { act, confirmed } from "./view.ts";

const CHOICES: Record<Scope, { button: string; title: string; means: string }> = {
  once: {
    button: "Approve once",
    title: "Approve this call once?",
    means: "The identical call will succeed one time.",
  },
  conversation: {
    button: "Approve for the conversation",
    title: "Approve for the conversation?",
    means: "For the rest of this conversation, the tool may send private data there without asking. Never a secret.",
  },
  project: {
    button: "Approve for the project",
    title: "Approve for the project?",
    means: "Until you revoke it, the tool may send private data there from any conversation. Never a secret.",
  },
};

const FOR_A_TIME = {
  button: "Approve for now",
  title: "Approve for now?",
  means: "A command makes many requests, so this yes covers all that the question lists under yesCovers.",
};

export interface Card {
  readonly element: HTMLElement;
  /** Ends its use, and keeps its size, so that no card below it moves. */
  settle(outcome?: string): void;
}

const part = (title: string, ...children: Child[]): HTMLElement =>
  h("div", "part", h("h3", {}, title), h("div", {}, ...children));

const goesTo = ({ goesTo }: Approval): HTMLElement => bullets("destinations", goesTo.map(code));

const datum = ({ name, value, origin, cut }: Datum): HTMLElement[] => {
  const caution = cut > 0 && h("p", "caution", `Cut short: ${plural(cut, "more character")} will be sent too.`);
  const from = origin !== undefined && muted(foreign(origin));
  return [h("dt", "muted", code(name)), h("dd", {}, code(value), caution, from)];
};

const unseen = ({ unseen }: Approval): Child =>
  unseen.length > 0 && h("p", "caution", "A yes also covers what is not shown: ", foreign(unseen.join("; ")));

const parts = (approval: Approval): Child[] => {
  const { data, reasons, blame, plan, scope, text } = approval;
  if (text !== undefined) return [part("Question", h("p", "data", code(text)))];
  const sources = blame.map(({ name, step }) =>
    h("a", { class: "chip", href: linkTo(scope, "step", step) }, code(name), ` step ${step}`),
  );
  const chips = sources.length > 0 && h("p", "chips", ...sources);
  const lines = plan?.lines.map((line, at) => h("li", at + 1 === plan.line ? "current" : "", code(line)));
  return [
    part("Goes to", goesTo(approval)),
    part("Data", data.length > 0 ? h("dl", "data", ...data.flatMap(datum)) : "None", unseen(approval)),
    part(chips ? "To blame" : "Why", chips, bullets("reasons", reasons.map(foreign))),
    lines && part("Plan", h("ol", "plan", ...lines)),
  ];
};

export const cardFor = (approval: Approval): Card => {
  const { id, tool, scopes, asked } = approval;
  const status = h("p", "outcome");
  const choices = approval.lastsMs ? { ...CHOICES, once: FOR_A_TIME } : CHOICES;
  let busy = false;

  const settle = (outcome?: string): void => {
    if (actions.contains(document.activeElement)) element.focus({ preventScroll: true });
    element.classList.add("settled");
    actions.inert = true;
    status.textContent = outcome ?? (status.textContent || "No longer waiting");
  };
  const answer = async (given: Scope | "no"): Promise<void> => {
    if (busy) return;
    busy = true;
    const done = given === "no" ? "Refused" : "Approved. The agent can make the call again.";
    if (await act("answer", { id, answer: given }, done)) settle(done);
    busy = false;
  };
  const approve = async (scope: Scope): Promise<void> => {
    const { title, means } = choices[scope];
    const what = h("p", {}, code(tool), " in ", foreign(approval.conversation), approval.text ? "" : " goes to");
    if (await confirmed(title, "Approve", what, goesTo(approval), unseen(approval), muted(means))) await answer(scope);
  };

  const refuse = button("Refuse", "primary", () => answer("no"));
  const approvals = scopes.map((scope) => button(choices[scope].button, "", () => approve(scope)));
  refuse.dataset.key = "x";
  approvals[0]?.setAttribute("data-key", "a");
  const actions = h("div", "actions", refuse, ...approvals);
  const element = h(
    "article",
    { class: "panel card", tabindex: -1, "data-stop": "", "aria-labelledby": `call-${id}` },
    h("header", {}, h("h2", { id: `call-${id}` }, code(tool)), byline(approval, asked)),
    ...parts(approval),
    h("footer", {}, actions, status),
  );
  return { element, settle };
};
