import { AS_JSON } from "../options.ts";

export { demo as action } from "../demo/demo.ts";
export const examples = ["", "--note my-attack.txt"];
export const options = { "--note <file>": "the clipped note that the scripted model will read", ...AS_JSON };
