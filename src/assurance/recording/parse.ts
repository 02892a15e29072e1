import { visit } from "jsonc-parser";
import { SluicegateError } from "../../base/errors.ts";
import { inValue, validate } from "../../guard/policy/problems.ts";
import { eventsIn } from "./events.ts";
import { type Recording, recordingSchema } from "./schema.ts";
import { NotUnderstood, type Path, quoted } from "./unread.ts";

/** `JSON.parse` keeps only the last of them, and the first may hold a call. */
const refuseRepeatedKeys = (line: string): void => {
  const open: Set<string>[] = [];
  visit(line, {
    onObjectBegin: (): void => void open.push(new Set()),
    onObjectEnd: (): void => void open.pop(),
    onObjectProperty: (key, _offset, _length, _line, _column, pathOf): void => {
      if (open.at(-1)?.has(key)) throw new NotUnderstood(pathOf(), `${quoted(key)} is given twice`, "keep one of them");
      open.at(-1)?.add(key);
    },
  });
};

export const parseRecording = (line: string, place: string): Recording => {
  const locate = ({ path }: { path: Path }): string => `${place} ${inValue("line")({ path })}`;
  try {
    const recording = validate(recordingSchema, JSON.parse(line), "input", locate);
    refuseRepeatedKeys(line);
    eventsIn(recording);
    return recording;
  } catch (error) {
    if (error instanceof NotUnderstood)
      throw new SluicegateError("input/wrong-format", `${locate(error)} ${error.message}`, error.help);
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    const problem = error instanceof SyntaxError ? "is not JSON" : "is nested too deeply";
    const help = "write each conversation as one line of JSON";
    throw new SluicegateError("input/wrong-format", `${place} this line ${problem}`, help);
  }
};
