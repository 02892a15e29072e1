import { randomBytes } from "node:crypto";
import type { Refusal } from "../../guard/approvals/refusal.ts";
import { attemptOf, type Door, type Permit } from "../../guard/door.ts";
import { parsedInput } from "../../guard/history/pieces.ts";
import { type Fields, isFields } from "./fields.ts";
import type { Format } from "./format.ts";

/** A call of the model, with the arguments that were checked. */
export type Decided = { readonly call: Fields; readonly callId: string } & (
  | { readonly permit: Permit; readonly refusal?: undefined }
  | { readonly permit?: undefined; readonly refusal: Refusal }
);

/** Some frameworks take the answer only as a call to a tool of their own. */
export const FOR_THE_ANSWER = /^(?:final_?(?:result|answer|output)|StructuredOutput)/i;

/** An answer is shown to someone, so its links are defused, and that before the call is decided. */
const argumentsIn = async ({ answers }: Door, tool: string, text: string): Promise<unknown> => {
  const args = parsedInput(text);
  if (!FOR_THE_ANSWER.test(tool) || !isFields(args)) return args;
  const defuser = answers.jsonDefuser();
  return parsedInput((await defuser.push(text)) + (await defuser.endPart()));
};

/** JavaScript would round such a number, and the tool would get another than the model wrote. */
const hasHugeNumber = (value: unknown): boolean =>
  typeof value === "object" && value !== null
    ? Object.values(value).some(hasHugeNumber)
    : typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

/** Results are matched to their permits by id, and some servers give none, or the same to all. */
export const withOwnIds = (format: Format, calls: readonly Fields[]): Fields[] => {
  const ids = calls.map((call) => format.saidIn(call)[0]?.callId);
  return calls.map((call, index) =>
    ids[index] && ids.indexOf(ids[index]) === index
      ? call
      : format.withId(call, `call_${randomBytes(12).toString("hex")}`),
  );
};

/** `mayBeCut`: the model was stopped in this call, so even well-formed arguments may be only their beginning. */
export const decideCall = async (door: Door, format: Format, block: Fields, mayBeCut: boolean): Promise<Decided> => {
  const [{ tool = "", callId = "", text = "" } = {}] = format.saidIn(block);
  const args = await argumentsIn(door, tool, text);
  const { attempt } = attemptOf(tool, isFields(args) ? args : text);
  const isSound = isFields(args) && attempt.defect === undefined && !mayBeCut && !hasHugeNumber(args);
  const ruling = await door.decide(
    isSound ? attempt : { ...attempt, defect: attempt.defect ?? "error" },
    "refuse-with-id",
  );
  // They are written out afresh, since parsers differ on such things as a key that comes twice.
  const call = format.withArguments(block, isSound ? args : {});
  if (ruling.verdict === "ask") throw new Error("a door that cannot ask was told to");
  return ruling.verdict === "allow"
    ? { call, callId, permit: ruling.permit }
    : { call, callId, refusal: ruling.refusal };
};
