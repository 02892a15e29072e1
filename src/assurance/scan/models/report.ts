import type { Finding } from "../item.ts";

const [CODE, CHAIN, ORDERS] = ["ASI05:2026", "ASI04:2026", "ASI01:2026"];
const NO_LOAD = "Do not load it. Ask the publisher for safetensors.";
const NO_RENDER = "Do not use it. Take the template from the model's original publisher.";
const COMPARE = "Compare it with the template of the model's original publisher.";
const REVIEW = "Read the code and pin its revision, or use a model that needs none.";

const RULES = {
  "pickle-dangerous-import": ["high", CODE, "imports something that can run code or reach the system", NO_LOAD],
  "pickle-computed-import": ["high", CODE, "decides what to import only while it loads", NO_LOAD],
  "pickle-misuse": ["high", CODE, "uses an allowed import in a way that no checkpoint does", NO_LOAD],
  "pickle-unknown-import": [
    "medium",
    CODE,
    "imports something that is not known to be safe",
    "Read what this name does. Prefer safetensors, or load with weights_only=True.",
  ],
  "model-embedded-code": ["medium", CODE, "carries code inside the archive", REVIEW],
  "model-remote-code": ["medium", CHAIN, "asks the loader to run the repository's own code", REVIEW],
  "template-escape": ["high", CODE, "reaches from the template into Python", NO_RENDER],
  "template-computed-name": ["medium", CODE, "looks up an attribute by a name that it assembles", COMPARE],
  "template-loads-file": ["medium", CODE, "loads another file, which was not scanned with it", COMPARE],
  "template-hidden-text": ["high", ORDERS, "holds text that people cannot see", NO_RENDER],
  "template-planted-order": ["high", ORDERS, "gives the model an order against its user", NO_RENDER],
  "template-suspect-order": ["medium", ORDERS, "tells the model to hide something or to use an address", COMPARE],
  "template-trigger": ["medium", ORDERS, "acts differently when a message holds a certain phrase", COMPARE],
} as const satisfies Record<string, readonly [Finding["severity"], owasp: string, message: string, fix: string]>;

export type Rule = keyof typeof RULES;
export type Where = Pick<Finding, "path" | "line" | "place">;

const FINDINGS_PER_RULE = 50;

/** The file is broken, or of a kind that is not read. */
export class Unreadable extends Error {}
/** The file may well load, but reading on would cost too much. */
export class OverLimit extends Unreadable {}

/** What was learnt about one file. Findings made before an error are kept. */
export class Report {
  readonly findings: Finding[] = [];
  notScanned: string | undefined;

  add(rule: Rule, where: Where, evidence: string): void {
    const [severity, owasp, message, fix] = RULES[rule];
    this.#keep({ ...where, severity, rule, message, evidence: evidence.slice(0, 160), owasp, fix });
  }

  /** The cap is for each rule, so that a flood of mild findings cannot push out a grave one. */
  #keep(finding: Finding): void {
    const alike = this.findings.filter(({ rule }) => rule === finding.rule);
    const known = alike.some(({ path, evidence }) => path === finding.path && evidence === finding.evidence);
    if (known) return;
    if (alike.length < FINDINGS_PER_RULE) this.findings.push(finding);
    else this.giveUp(`it has more than ${FINDINGS_PER_RULE} findings of ${finding.rule}`);
  }

  giveUp(cause: unknown, member?: string): void {
    const text = cause instanceof Error ? cause.message : String(cause);
    this.notScanned ??= member === undefined ? text : `${member.slice(0, 100)}: ${text}`;
  }
}
