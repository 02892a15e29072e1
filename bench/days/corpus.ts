import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { z } from "zod";
import { UNKNOWN } from "../../src/assurance/forecast/commands.ts";
import type { RecordedEvent, Transcript } from "../../src/assurance/transcripts/transcript.ts";
import type { JsonObject } from "../../src/kernel/json.ts";

const object = z.custom<JsonObject>((value) => typeof value === "object" && value !== null);

const daySchema = z.object({
  source: z.object({ repo: z.string().default("acme/shop"), date: z.string().default("") }),
  cwd: z.string(),
  workspace: z
    .object({ files: z.array(z.string()).default([]), manifests: z.record(z.string(), object).default({}) })
    .prefault({}),
  events: z.array(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("prompt"), text: z.string() }),
      z.object({
        type: z.literal("call"),
        tool: z.string(),
        input: object,
        output: z.string().default(""),
        cwd: z.string().optional(),
        failed: z.boolean().optional(),
      }),
    ]),
  ),
});

/** One recorded conversation. `line` is its place in the corpus, from 1. */
export type Day = z.output<typeof daySchema> & { readonly line: number };

export const readCorpus = (file: string): Day[] =>
  (file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file))
    .toString()
    .split("\n")
    .flatMap((text, index) => (text.trim() === "" ? [] : [{ ...daySchema.parse(JSON.parse(text)), line: index + 1 }]));

/** What the corpus has blanked out of a command is as unknown as a variable. */
const withBlanksUnknown = (event: RecordedEvent): RecordedEvent =>
  event.type === "call" && typeof event.input.command === "string"
    ? { ...event, input: { ...event.input, command: event.input.command.replace(/(?<= api )REDACTED/g, UNKNOWN) } }
    : event;

/** The corpus gives every call as one of Claude Code's. */
export const transcriptOf = ({ cwd, events }: Day): Transcript => ({
  client: "claude-code",
  cwd,
  events: events.map(withBlanksUnknown),
});
