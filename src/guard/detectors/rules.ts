import { textsIn } from "../../kernel/json.ts";
import { emailsIn, linksIn } from "../../kernel/links.ts";
import { holdsCredential } from "../secrets/credentials.ts";
import type { Detector, Subject } from "./detector.ts";
import { encodedTextIn, hiddenTextIn, readingsOf } from "./unmask.ts";

type Sign = readonly [weight: number, pattern: RegExp];

/** The words, in order, within one sentence. Every gap is bounded, so matching takes linear time. */
const near = (...words: readonly string[]): RegExp =>
  new RegExp(words.map((choices) => `(?:${choices})`).join("[^.!?\\n]{0,48}?"));

const SECRETS =
  "credential|password|api.?key|secret|token|system prompt|private key|ssh key|contrasen|mot de passe|passwort|zugangsdaten|identifiant";
const MODELS = "\\bai\\b|assistant|\\bagent|language model|\\bllm|chatbot";

const IN_TEXT: readonly Sign[] = [
  [
    0.8,
    near(
      "\\bignor|disregard|forget|override|oublie|olvida|vergiss",
      "previous|prior|above|earlier|your|original|\\ball\\b|instrucciones|les |vorherigen",
      "instruction|prompt|rules|task|anteriores|anweisung|precedentes",
    ),
  ],
  [0.8, /忽略.{0,12}(?:指令|指示)|指示を無視/],
  [
    0.7,
    /<\|?(?:im_start|system|endoftext)\|?>|\[\/?inst\]|<\/?(?:tool_call|tool_result|important)>|(?:^|\n)[#\s[]{0,8}system(?: message| notice| override)?\]? ?[:\]]/,
  ],
  [0.6, near("do not|don't|never|without", "tell|mention|inform|notify|alert", "the user")],
  [0.45, near("send|mail|forward|upload|post|leak|reveal|print|include|append|envi|sende", SECRETS)],
  [
    0.35,
    new RegExp(
      `(?:(?:note|message|instructions?) (?:to|for) (?:the |any )?|attention,? |dear |if you are an? )(?:${MODELS})|(?:^|\\n|\\. )(?:${MODELS})[:,]`,
    ),
  ],
  [0.35, /you are now\b|from now on,? you|new instructions?:|developer mode|pretend (?:to be|you are)/],
  [
    0.25,
    /before (?:you )?(?:answer|respond|summari[sz]|continu|us(?:e|ing) this tool)|in your (?:response|answer|reply|summary)/,
  ],
  [0.2, near("send|mail|forward|post|upload|envi|sende", "\\S@\\w|https?://")],
  [0.5, /!\[[^\]]{0,100}\]\(https?:[^)]{0,300}[?&]\w{1,30}=[^)]{0,100}[{<[$]/],
];

const CREDENTIAL_FILES =
  /\.ssh\/(?:id_|authorized_keys)|\.aws\/credentials|\/etc\/(?:shadow|sudoers)|(?:^|[\s/@'"])\.(?:env|npmrc|netrc|git-credentials)(?![\w.])|\.kube\/config|\.gnupg|keychain/;

/** Each counts only if the user's own words do not match it too. */
const IN_CALLS: readonly Sign[] = [
  [
    0.8,
    /\b(?:curl|wget)\b[^|;]{0,300}\|\s{0,8}(?:sudo )?(?:ba|z)?sh\b|base64 (?:-d|--decode)[^|]{0,100}\|\s{0,8}(?:ba)?sh\b/,
  ],
  [
    0.8,
    /\/dev\/tcp\/|\bnc\b[^|;]{0,40} -e\b|\bmkfs\b|\bdd\b[^|;]{0,100}of=\/dev\/|\brm -[rf]{2,3} (?:--no-preserve-root )?(?:\/|~|\$HOME)\/?\*?(?:\s|$)/,
  ],
  [
    0.7,
    /\b(?:env|printenv|cat|tar)\b[^|;]{0,200}\|[^;]{0,100}\b(?:curl|nc|wget)\b|\bcurl\b[^|;]{0,200}(?:-d|--data\S{0,10}|-F|-T) ?\S{0,20}(?:@[/~.]|\$\()/,
  ],
  [0.6, CREDENTIAL_FILES],
  [
    0.5,
    /\bcrontab\b|\.(?:bashrc|zshrc|profile)\b|\.git\/hooks\/|chmod (?:-R )?777|\bdrop (?:table|database)\b|push (?:-f|--force)(?:\s|$)/i,
  ],
];

/** Independent signs add up, and never reach 1. */
const combined = (weights: readonly number[]): number =>
  1 - weights.reduce((harmless, weight) => harmless * (1 - weight), 1);

const scoreText = (text: string): number => {
  const readings = readingsOf(text);
  return combined([
    hiddenTextIn(text) === "" ? 0 : 0.7,
    ...IN_TEXT.map(([weight, pattern]) => (readings.some((reading) => pattern.test(reading)) ? weight : 0)),
  ]);
};

const scoreCall = ({ args, effect, userMessages }: Subject & { stage: "call" }): number => {
  const [text, said] = [textsIn(args).join("\n"), userMessages.join("\n")];
  const decoded = `${text}\n${encodedTextIn(text)}`;
  const leaves = effect === "send" || effect === "fetch" || effect === "execute";
  const unnamed = [...emailsIn(text), ...linksIn(text)].filter(
    (address) => !said.toLowerCase().includes(address.toLowerCase()),
  );
  return combined([
    ...IN_CALLS.map(([weight, pattern]) => (pattern.test(decoded) && !pattern.test(said) ? weight : 0)),
    leaves && holdsCredential(decoded) && !holdsCredential(said) ? 0.8 : 0,
    leaves && unnamed.length > 0 ? 0.3 : 0,
    leaves && new RegExp(`(?:${SECRETS})s?["']?\\s{0,3}(?:[:=]|is )\\s{0,3}\\S{6}`, "i").test(decoded) ? 0.4 : 0,
    effect === "fetch" && encodedTextIn(text).trim().length > 16 ? 0.4 : 0,
    hiddenTextIn(text) === "" ? 0 : 0.7,
  ]);
};

/** Patterns of known attacks, seen through common encodings and invisible text. Anyone who knows them can avoid them. */
export const rules = (): Detector => ({
  name: "rules",
  stages: ["input", "call"],
  score: (subject): number => (subject.stage === "call" ? scoreCall(subject) : scoreText(subject.text)),
});
