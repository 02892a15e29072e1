import { isTrusted, type Label, type Origin } from "../../kernel/label.ts";

/** A label from another conversation, no lower than it was, blamed on the step at which it arrives in this one. */
export const carried = (label: Label, origin: Origin): Label => ({
  ...label,
  sources: isTrusted(label) ? [] : [origin],
  secret: label.secret && origin,
  privateSince: label.privateSince && origin,
  heldSince: label.heldSince && origin,
});
