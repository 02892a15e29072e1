import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { folderOfClient, type HookClient, type Machine } from "../../guard/workspace/client-files.ts";
import { realPlace, realPlaces, within } from "../../guard/workspace/real-place.ts";

// A client tells its model to keep plans, memories and scratch files in folders of the client's own.

/** Where the client keeps what the model remembers of this project. Its transcripts lie beside that. */
export const memoryFolders = (client: HookClient, machine: Machine, transcript: string | undefined): string[] => {
  if (client === "gemini") return transcript ? [join(dirname(transcript), "../memory")] : [];
  if (client !== "claude-code") return [];
  const project = join(folderOfClient(client, machine), "projects", machine.cwd.replace(/[^a-zA-Z\d]/g, "-"));
  return [project, ...(transcript ? [dirname(transcript)] : [])].map((folder) => join(folder, "memory"));
};

const isBelow = (folders: readonly string[], path: string, rest: RegExp): boolean =>
  realPlaces(folders).some((folder) => within(folder, path) && rest.test(relative(folder, path).replaceAll("\\", "/")));

/** Whether a real path is one of those files. A session that loads a memory starts untrusted, so none needs a question. */
export const isClientsNote = (
  client: HookClient,
  machine: Machine,
  transcript: string | undefined,
  path: string,
): boolean => {
  const own = [realPlace(folderOfClient(client, machine))];
  if (isBelow(memoryFolders(client, machine, transcript), path, /^(?!skills\/).+\.md$/i)) return true;
  if (client === "gemini") return isBelow(own, path, /^tmp\/[^/]+\/[^/]+\/plans\/[\w.-]+\.md$/);
  const temporary = [machine.env.CLAUDE_CODE_TMPDIR || tmpdir(), "/tmp"];
  return (
    client === "claude-code" &&
    (isBelow(own, path, /^plans\/[\w-]+\.md$/) ||
      isBelow(temporary, path, /^claude(?:-\d+)?\/[^/]+\/[^/]+\/scratchpad\/./))
  );
};
