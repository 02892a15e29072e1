import { dossier, init, verify } from "./commands/dossier.ts";
import type { Definition } from "./define.ts";
import { AS_JSON, DEPLOYMENT, type Options, POLICY } from "./options.ts";

export const action = dossier;
export const examples = ["init", "--out dossier.html", "--check"];
export const options = {
  ...DEPLOYMENT,
  "--out <files...>": "write it as .html, .md or .json, and record what it rests on",
  "--sign <key>": "sign each file, with a key from `sluicegate sign --new-key`",
  "--check": { help: "write nothing; exit 1 if it is out of date, or not ready", conflicts: ["out", "sign"] },
  ...AS_JSON,
} satisfies Options;

export const subcommands: Definition["subcommands"] = {
  init: {
    description: "write a deployment file, with all that can be inferred",
    options: { ...DEPLOYMENT, ...POLICY },
    action: init,
  },
  verify: {
    description: "check a dossier's signature",
    options: { "<file>": "", "--key <public>": { help: "the signer's public key", required: true }, ...AS_JSON },
    action: verify,
  },
};
