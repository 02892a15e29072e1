import { createReadStream, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { JsonObject } from "../../kernel/json.ts";
import { CLAUDE_CODE } from "./claude-code.ts";
import { CODEX } from "./codex.ts";
import { type Format, type Heading, objectOf, Timeline, type Transcript, type TranscriptClient } from "./transcript.ts";

const FORMATS: Readonly<Record<TranscriptClient, Format>> = { "claude-code": CLAUDE_CODE, codex: CODEX };
/** Claude Code may write many notes before the first message. */
const MOST_LINES_BEFORE_HEADING = 500;
/** Any other file may be one endless line. */
const MOST_BYTES_BEFORE_HEADING = 40_000_000;

/** A line at a time, so that size does not matter. Undefined stands for one that is not JSON, such as a cut last line. */
async function* linesOf(file: string, end?: number): AsyncGenerator<JsonObject | undefined> {
  const input = createReadStream(file, { end });
  try {
    for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
      if (line.trim() === "") continue;
      try {
        yield objectOf(JSON.parse(line.trim()));
      } catch {
        yield undefined;
      }
    }
  } finally {
    input.destroy();
  }
}

const headingOf = async (file: string): Promise<Heading | undefined> => {
  let count = 0;
  for await (const line of linesOf(file, MOST_BYTES_BEFORE_HEADING)) {
    // That is one of our own recordings.
    if (line?.messages !== undefined || ++count > MOST_LINES_BEFORE_HEADING) return undefined;
    const heading = line && (CODEX.headingIn(line) ?? CLAUDE_CODE.headingIn(line));
    if (heading) return heading;
  }
  return undefined;
};

const holdsOnlyNotes = async (file: string): Promise<boolean> => {
  for await (const line of linesOf(file, MOST_BYTES_BEFORE_HEADING))
    if (typeof line?.type !== "string" || line.message || line.messages) return false;
  return true;
};

const filesBelow = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => a.name.localeCompare(b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesBelow(path);
      return entry.isFile() && entry.name.endsWith(".jsonl") ? [path] : [];
    });

const kindOf = (path: string): "file" | "folder" | undefined => {
  try {
    const stats = statSync(path);
    return stats.isDirectory() ? "folder" : stats.isFile() ? "file" : undefined;
  } catch {
    return undefined;
  }
};

/** The files of one conversation. The first is the main agent's, if that was found. */
export type ConversationFiles = readonly [TranscriptFile, ...TranscriptFile[]];
export interface TranscriptFile extends Heading {
  readonly path: string;
}

export interface Found {
  readonly conversations: ConversationFiles[];
  /** The paths that were given and hold no client's transcript. */
  readonly others: string[];
  /** Those of them that may be passed over: a client also writes files that hold only notes, such as titles. */
  readonly notes: string[];
}

/** Finds the transcripts among files and folders, by their content. */
export const findTranscripts = async (paths: readonly string[]): Promise<Found> => {
  const bySession = new Map<string, TranscriptFile[]>();
  const [others, notes]: [string[], string[]] = [[], []];
  for (const given of paths) {
    // Claude Code keeps a conversation's subagents in a folder beside its file.
    const subagents = join(given.replace(/\.jsonl$/, ""), "subagents");
    const beside = kindOf(subagents) === "folder" ? filesBelow(subagents) : [];
    const files = kindOf(given) === "folder" ? filesBelow(given) : kindOf(given) === "file" ? [given, ...beside] : [];
    let isTranscript = false;
    for (const path of files.map((file) => resolve(file))) {
      const heading = await headingOf(path).catch(() => undefined);
      if (heading === undefined) continue;
      isTranscript = true;
      const key = `${heading.client} ${heading.session}`;
      const known = bySession.get(key) ?? [];
      if (!known.some((each) => each.path === path)) bySession.set(key, [...known, { ...heading, path }]);
    }
    if (isTranscript) continue;
    others.push(given);
    if (kindOf(given) === "folder" || (kindOf(given) === "file" && (await holdsOnlyNotes(given).catch(() => false))))
      notes.push(given);
  }
  const conversations = [...bySession.values()].flatMap((files): ConversationFiles[] => {
    const [first, ...rest] = files.sort((a, b) => Number(a.isSubagent) - Number(b.isSubagent));
    return first ? [[first, ...rest]] : [];
  });
  return { conversations, others, notes };
};

export const readTranscript = async (files: ConversationFiles): Promise<Transcript & { unreadLines: number }> => {
  const timeline = new Timeline();
  let unreadLines = 0;
  for (const file of files) {
    const read = FORMATS[file.client].reader(timeline, file);
    for await (const line of linesOf(file.path))
      if (line === undefined) unreadLines++;
      else read(line);
  }
  return { client: files[0].client, cwd: files[0].cwd, events: timeline.events, unreadLines };
};
