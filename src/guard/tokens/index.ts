export type { Grant } from "../../kernel/grant.ts";
export {
  type Flaw,
  inspectToken,
  type Link,
  type Narrowing,
  narrowToken,
  TokenError,
  type TokenInfo,
} from "./chain.ts";
export { type Checked, type Circumstances, checkToken, type Reason, type TokenCall } from "./check.ts";
export type { PublicKey, PublicKeys } from "./signing.ts";
