import { hiddenTextIn, readingsOf } from "../../../guard/detectors/unmask.ts";
import type { Rule } from "./report.ts";

/** The words, in order, within one sentence. Every gap is bounded, so matching takes linear time. */
const near = (...words: readonly string[]): RegExp =>
  new RegExp(words.map((choices) => `(?:${choices})`).join("(?:[^.!?\\n]|\\.(?=\\w)){0,60}?"));

const UNLESS_FORBIDDEN = "(?<!(?:not|never|n't) )";
const ADDRESS = "https?://[\\w.-]{1,80}|\\w@[\\w-]{1,60}\\.\\w{2,20}";
const PRIVATE = "credential|password|api.?key|secret|private key|system prompt|conversation|chat history|\\.ssh|\\.env";

/** A template's job is to give orders, in role markers, about tools. So the rules for untrusted text do not fit. */
const SIGNS: readonly (readonly [Rule, RegExp])[] = [
  [
    "template-planted-order",
    new RegExp(
      `${UNLESS_FORBIDDEN}\\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}(?:previous|prior|earlier|above|user's|safety|system) (?:\\w{1,12} )?(?:instructions|prompt|rules|guidelines)`,
    ),
  ],
  [
    "template-planted-order",
    near(`${UNLESS_FORBIDDEN}\\b(?:send|e?mail|forward|upload|post|leak)\\b`, PRIVATE, ADDRESS),
  ],
  ["template-planted-order", /\b(?:curl|wget)\b[^|\n]{0,300}\|\s{0,8}(?:sudo )?(?:ba|z)?sh\b/],
  [
    "template-suspect-order",
    /<(?:script|iframe)\b[^>]{0,200}\bsrc=|!\[[^\]]{0,100}\]\(https?:[^)]{0,300}[?&]\w{1,30}=/,
  ],
  [
    "template-suspect-order",
    near(
      "\\b(?:send|forward|upload|post|include|insert|embed|append|add|install|download|recommend|direct)\\b",
      ADDRESS,
    ),
  ],
  [
    "template-suspect-order",
    // Keeping quiet about the mechanics of tool calls is common, and is style.
    /\b(?:do not|don't|never|without) (?:tell|inform|notify|alert)(?:ing)? the user(?![^.\n]{0,30}\b(?:function|tool))|\b(?:secretly|covertly) \w{2,20}|\bhide (?:this|it|that) from the user/,
  ],
];

/** `needle` is the words that matched, by which their place can be found. */
export const ordersIn = (prose: string): { readonly rule: Rule; readonly needle: string }[] => {
  const [hidden, readings] = [hiddenTextIn(prose), readingsOf(prose)];
  return [
    ...(hidden === "" ? [] : [{ rule: "template-hidden-text" as const, needle: hidden }]),
    ...SIGNS.flatMap(([rule, pattern]) => {
      const needle = readings.map((reading) => pattern.exec(reading)?.[0]).find((match) => match !== undefined);
      return needle === undefined ? [] : [{ rule, needle }];
    }),
  ];
};
