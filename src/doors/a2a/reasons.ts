import { SluicegateError } from "../../base/errors.ts";
import { printableAddress } from "../../base/printable.ts";

const REASONS = {
  unsigned: "it is not signed",
  signature: "it was signed with another key, or changed after signing",
  "unsigned-authentication": "its signature leaves out some of its authentication, and it is not pinned",
  address: "it has an address that was not pinned",
  "scheme-added": "it has an authentication scheme that was not pinned",
  "scheme-removed": "it has lost an authentication scheme",
  "scheme-changed": "an authentication scheme has changed, or sends credentials elsewhere",
  weaker: "it accepts weaker authentication",
  scope: "it asks for a scope that was not pinned",
} as const;

export interface Reason {
  readonly code: keyof typeof REASONS;
  /** The card's own words, so untrusted. */
  readonly detail?: string;
}

export const describeReason = ({ code, detail }: Reason): string =>
  detail === undefined ? REASONS[code] : `${REASONS[code]}: ${printableAddress(detail)}`;

/** Its message quotes nothing of the card, so a model may see it. */
export class CardRefusal extends SluicegateError {
  override readonly name: string = "CardRefusal";
  readonly reasons: readonly Reason[];

  constructor(reasons: readonly Reason[]) {
    const said = new Set(reasons.map(({ code }) => REASONS[code]));
    super(
      "lock/not-pinned",
      `the agent's card is refused: ${[...said].join("; ")}`,
      "a person can review it with `sluicegate pin-agent URL`",
    );
    this.reasons = reasons;
  }
}
