import type { Optional } from "../report/document.ts";
import { some } from "../report/phrases.ts";
import type { SectionId } from "./contents.ts";

export interface Point {
  readonly text: string;
  /** What to do about it. */
  readonly next: string;
  /** Where its evidence is. */
  readonly section: SectionId;
}

export interface Finding extends Point {
  /** One that blocks makes the verdict "not ready" and fails `--check`. A note changes neither. */
  readonly weight: "blocks" | "condition" | "note";
}

export type Points = Optional<Point>[];

export const point = (section: SectionId, text: Optional<string>, next: string): Optional<Point> =>
  text ? { text, next, section } : undefined;

/** A finding's text, if there are any names. */
export const list = (lead: string, names: readonly string[]): Optional<string> =>
  names.length > 0 && `${lead}: ${some(names, names.length > 4 ? 3 : 4)}.`;
