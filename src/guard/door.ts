export { attemptOf } from "./calls/attempt.ts";
export type { Attempt, Permit } from "./calls/decide-call.ts";
