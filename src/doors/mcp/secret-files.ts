import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt } from "../../guard/door.ts";
import { filesNamedIn, isSecretFile } from "../../guard/secrets/files.ts";
import { textsIn } from "../../kernel/json.ts";
import { join, PUBLIC, secret } from "../../kernel/label.ts";

const SOURCE = "a secret file";

/** A contract cannot say that one path is secret. A call that names such a file may return it, or send it on. */
export const withSecretFiles = async (attempt: Attempt, conversation: Conversation): Promise<Attempt> => {
  const addresses = textsIn(attempt.args.uri ?? null).filter((uri) => uri.startsWith("file:"));
  if (![...filesNamedIn(attempt.args), ...addresses].some(isSecretFile)) return attempt;
  const origin = await conversation.transact(async (rows) => rows.nextOrigin(SOURCE));
  return { ...attempt, also: join(attempt.also ?? PUBLIC, secret(origin)) };
};
