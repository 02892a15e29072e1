import { hasCode, SluicegateError } from "./errors.ts";

/** Loads an optional peer on first use, and names it with its install command if it is missing. */
export const importOptional = async <Module>(
  name: string,
  installPrefix = "",
  together: readonly string[] = [name],
): Promise<Module> => {
  try {
    return await import(name);
  } catch (cause) {
    // The second is what the hook's bundle gets, which is CommonJS.
    if (!hasCode(cause, "ERR_MODULE_NOT_FOUND") && !hasCode(cause, "MODULE_NOT_FOUND")) throw cause;
    throw new SluicegateError(
      "dependency/missing-package",
      `this needs the package ${name}`,
      `run \`${installPrefix}npm install ${together.join(" ")}\``,
      { cause },
    );
  }
};
