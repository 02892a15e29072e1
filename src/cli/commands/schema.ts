import { policyJsonSchema } from "../../guard/policy/schema.ts";
import { EXIT, type ExitCode, print } from "../terminal.ts";

export const examples = [""];
export const action = (): ExitCode => {
  print(JSON.stringify(policyJsonSchema(), null, 2));
  return EXIT.fine;
};
