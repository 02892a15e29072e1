import { printable } from "../../base/printable.ts";

// A call or a result that was skipped would let an attack pass. So whatever is not read must be shown to be neither.

export type Path = readonly PropertyKey[];

export class NotUnderstood extends Error {
  readonly path: Path;
  readonly help: string;

  constructor(path: Path, cause: string, help = FORMATS) {
    super(cause);
    this.path = path;
    this.help = help;
  }
}

const FORMATS =
  "record it in OpenAI's chat format, Anthropic's Messages format or as the AI SDK's model messages; remove it only if it is no call or result";

/** Settings and notes that providers add, in which the model is shown nothing and asks for nothing. */
const REMARKS = new Set([
  ...["providerOptions", "providerMetadata", "experimental_providerMetadata", "cache_control", "usage"],
  ...["annotations", "citations", "logprobs", "reasoning_details", "caller", "context_management", "container"],
]);
const TELLING_KEY = /tool|function|call|result|output|response|action|observation|content|^(?:input|args|arguments)$/i;
const CALL_KEY = /^(?:tool|(?:tool|function)[_-]?(?:calls?|uses?|name|results?|response|invocations?)(?:_?id)?)$/i;
const CALL_TYPE = /(?:tool|function)[_-](?:call|use|result)/i;
/** How models write a call that their server failed to turn into one. */
const CALL_IN_TEXT =
  /<(?:\w+:)?(?:tool_call|tool_use|function_calls|invoke name=|function=)|\[TOOL_CALLS\]|<\|python_tag\|>/;

export const quoted = (name: string): string => `"${printable(name, 60)}"`;

const isEmpty = (value: unknown): boolean =>
  value == null || value === "" || (typeof value === "object" && Object.values(value).every((each) => each === null));

/** Whether anything in it has the shape of a message, a call or a result. */
export const holdsCall = (value: unknown): boolean => {
  for (const queue = [value]; queue.length > 0; ) {
    const next = queue.pop();
    if (typeof next !== "object" || next === null) continue;
    if ("name" in next && ["arguments", "args", "input", "parameters"].some((key) => key in next)) return true;
    // A role alone may be a person's, in a structured answer or in its schema.
    if ("role" in next && typeof next.role === "string" && ("content" in next || "parts" in next)) return true;
    for (const [key, child] of Object.entries(next)) {
      if (CALL_KEY.test(key) && !isEmpty(child)) return true;
      if (key === "type" && typeof child === "string" && CALL_TYPE.test(child)) return true;
      queue.push(child);
    }
  }
  return false;
};

export const textHoldsCall = (text: string): boolean => {
  const json = text.trim().replace(/^```\w*\s|```$/g, "");
  try {
    return CALL_IN_TEXT.test(text) || (/^\s*[[{]/.test(json) && holdsCall(JSON.parse(json)));
  } catch {
    return false;
  }
};

/** Refuses any key of a message or a part, but those that were `read`, unless it is a plain note such as a time. */
export const requireRead = (object: object, read: readonly string[], path: Path): void => {
  for (const [key, value] of Object.entries(object)) {
    if (read.includes(key) || REMARKS.has(key) || isEmpty(value)) continue;
    const isSuspect =
      key === "metadata"
        ? holdsCall(value)
        : typeof value === "object" || TELLING_KEY.test(key) || textHoldsCall(String(value));
    if (isSuspect)
      throw new NotUnderstood([...path, key], `${quoted(key)} is not understood here, and could be a call or a result`);
  }
};
