// The arguments of the command that the lab fills in.

import { SluicegateError } from "../../../base/errors.ts";

export const REQUEST_PLACE = "{request}";
export const DOCUMENT_PLACE = "{document}";

const PLACE = /^((?:[\w-]+=)?)(\{(?:request|document)\})$/;

export const hasPlace = (command: readonly string[], place: string): boolean =>
  command.some((word) => word.includes(place));

/** In the middle of an argument, a shell could take the text for commands. */
export const filledIn = (command: readonly string[], values: Readonly<Record<string, string>>): string[] =>
  command.map((word) => {
    const [, name, place = ""] = PLACE.exec(word) ?? [];
    if (name !== undefined) return name + values[place];
    const inside = Object.keys(values).find((each) => word.includes(each));
    if (inside === undefined) return word;
    throw new SluicegateError(
      "input/bad-option",
      `${inside} is in the middle of an argument`,
      `give it alone, or as --name=${inside}`,
    );
  });
