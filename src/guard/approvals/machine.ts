/** Where one exact call stands with the people who may approve it. */
export interface ApprovalState {
  /** "approved" is a yes that has not been spent. */
  readonly question: "none" | "waiting" | "approved";
  /** The last answer to this very call was a no. No yes to another call covers it then. */
  readonly refused: boolean;
}

export type ApprovalEvent =
  /** The question is kept for a person. */
  | "asked"
  | "yes"
  | "no"
  /** The call is made. */
  | "made"
  /** A person takes a yes back, or freezes the conversation. */
  | "withdrawn";

const TRANSITIONS: Record<ApprovalEvent, (state: ApprovalState) => ApprovalState> = {
  asked: ({ question, refused }) => ({ question: question === "none" ? "waiting" : question, refused }),
  yes: () => ({ question: "approved", refused: false }),
  no: () => ({ question: "none", refused: true }),
  made: ({ refused }) => ({ question: "none", refused }),
  withdrawn: ({ refused }) => ({ question: "none", refused }),
};

export const after = (state: ApprovalState, ...events: ApprovalEvent[]): ApprovalState =>
  events.reduce((now, event) => TRANSITIONS[event](now), state);
