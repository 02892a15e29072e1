import { literally, mapStrings } from "../../base/text.ts";
import { objectOf, type RecordedEvent, type Transcript } from "./transcript.ts";

/** A transcript as if it had been recorded in another folder, and under another home folder. */
export const movedTo = (transcript: Transcript, cwd: string, home: string): Transcript => {
  const oldHome = /^\/(?:Users|home)\/[^/]+|^\/root(?=\/)/.exec(transcript.cwd)?.[0];
  const from = [transcript.cwd, ...(oldHome ? [oldHome] : [])];
  const places = new RegExp(`(?:${from.map(literally).join("|")})(?![\\w-]|\\.\\w)`, "g");
  const move = (text: string): string => text.replace(places, (found) => (found === transcript.cwd ? cwd : home));
  const moved = (event: RecordedEvent): RecordedEvent =>
    event.type === "prompt"
      ? { ...event, text: move(event.text) }
      : {
          ...event,
          input: objectOf(mapStrings(event.input, move)),
          output: move(event.output),
          cwd: event.cwd && move(event.cwd),
        };
  return { ...transcript, cwd, events: transcript.events.map(moved) };
};
