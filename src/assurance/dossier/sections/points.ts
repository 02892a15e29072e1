import type { Text, Tone } from "../../report/document.ts";
import { badge, clipped, withCode } from "../../report/phrases.ts";
import { see } from "../contents.ts";
import type { Finding } from "../findings.ts";

export const WEIGHTS: Record<Finding["weight"], Tone> = { blocks: "bad", condition: "warn", note: "plain" };

/** A finding, what to do about it, and where its evidence is. */
export const pointText = ({ weight, text, next, section }: Finding, most = text.length): Text => [
  badge(weight, WEIGHTS[weight]),
  " ",
  withCode(clipped(text, most)),
  " ",
  withCode(next),
  " ",
  see(section),
];
