import { CommanderError } from "commander";
import { hasCode, messageOf } from "../base/errors.ts";
import { printableLines } from "../base/printable.ts";
import { programFor } from "./table.ts";
import { EXIT } from "./terminal.ts";

// The reader has gone, as after `| head`.
process.stdout.on("error", (error) => process.exit(hasCode(error, "EPIPE") ? undefined : EXIT.failed));

try {
  await (await programFor(process.argv.slice(2))).parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.stderr.write(`${printableLines(messageOf(error))}\n`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.fine : EXIT.failed;
}
