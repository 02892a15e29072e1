import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { scanPaths } from "../../src/assurance/scan/scan.ts";
import { file, folder } from "../support/files.ts";

export const skill = (files, name = "notes") => {
  const root = join(folder(), name);
  for (const [path, content] of Object.entries({ "SKILL.md": withFront("Take notes.", name), ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    file(path, content, root);
  }
  return root;
};

export const withFront = (body, name = "notes") => `---\nname: ${name}\ndescription: Takes notes.\n---\n${body}\n`;

export const tool = (name, description = "", field = "") => ({
  name,
  description,
  inputSchema: { type: "object", properties: { note: { type: "string", description: field } } },
});

export const listing = (...tools) => file("tools.json", { tools });

export const rulesAt = async (...paths) =>
  (await scanPaths(paths)).flatMap(({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`));
