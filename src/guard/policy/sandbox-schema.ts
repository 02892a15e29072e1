import { closed } from "./problems.ts";

export const sandboxSchema = closed({});
