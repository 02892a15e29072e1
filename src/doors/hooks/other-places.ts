import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { packageFile } from "../../base/package.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import { isSecretFile } from "../../guard/secrets/files.ts";
import { realPlace, realPlaces, within } from "../../guard/workspace/real-place.ts";
import { isSystemPlace } from "../sandbox/files/machine.ts";
import { repositoryOf } from "../sandbox/files/repository.ts";
import { OPEN_TOOL, type Opening } from "../sandbox/openings.ts";
import { commandsOf } from "./script-words.ts";
import { absolute, type Step, type Surroundings } from "./steps.ts";

// Work often reaches into a neighbouring project, which the sandbox hides. One question opens it for the conversation.
// What a command names is only a hint: a place that is missed here stays hidden.

const MAX_PLACES = 5;
/** Most commands name nothing outside the workspace, and need not be parsed. */
const MAY_LEAVE = /(?:^|[\s"'=])(?:\/|~\/|\$HOME\/|\.\.)/;
const ONLY_PRINTS = /^(?:echo|printf)$/;

/** The project that a path lies in, or else the path itself. Undefined if it is no place for a person's work. */
const placeAround = (path: string, { workspace, machine }: Surroundings): string | undefined => {
  const home = realPlace(machine.home);
  const isTooWide = (place: string): boolean => within(place, home) || within(place, workspace.root);
  const upward = (place: string): string[] => (isTooWide(place) ? [] : [place, ...upward(dirname(place))]);
  const way = upward(path);
  const place = way.find((each) => existsSync(join(each, ".git"))) ?? way[0];
  // Programs keep their logins in folders such as ~/.config and ~/Library.
  const isClosed = way.some((each) => each.length <= (place?.length ?? 0) && /^\.|^Library$/.test(basename(each)));
  if (
    place === undefined ||
    isClosed ||
    isSecretFile(place) ||
    within(repositoryOf(workspace.root, home)?.top ?? workspace.root, path)
  )
    return undefined;
  const isShared = /^(?:\/private)?\/(?:tmp|var|run)(?:\/|$)|^\/(?:home|Users)$/.test(place) && !within(home, place);
  return isShared || isSystemPlace(place) || within(packageFile(""), place) ? undefined : place;
};

/** What the policy, or a person, has opened already. */
export const isOpen = (
  wanted: Opening,
  opened: readonly Opening[],
  { sandbox, project }: Policy,
  home: string,
): boolean => {
  const listed = (paths: readonly string[] = []): string[] =>
    realPlaces(paths.map((path) => resolve(project, path.replace(/^~(?=$|\/)/, home))));
  const writable = [...listed(sandbox.write), ...opened.flatMap(({ path, writes }) => (writes ? path : []))];
  const readable = [...listed(sandbox.read), ...opened.map(({ path }) => path)];
  return [...writable, ...(wanted.writes ? [] : readable)].some((folder) => within(folder, wanted.path));
};

/** Only a whole project is opened for writing. */
export const projectToEdit = (around: Surroundings, path: string): Opening[] => {
  const place = placeAround(path, around);
  return place !== undefined && existsSync(join(place, ".git")) ? [{ path: place, writes: true }] : [];
};

/** A command that works in a project may write there, and one that names a path reads it. */
export const placesOfCommand = (around: Surroundings, command: string): Opening[] => {
  const commands = MAY_LEAVE.test(command) ? commandsOf(command) : [];
  const placesAt = (words: readonly string[]): string[] =>
    realPlaces(words.map((word) => absolute(around, word.replace(/^--[\w-]+=/, "")))).filter(existsSync);
  const entered = commands.flatMap(([name, folder = "."]) => (name === "cd" ? folder : []));
  const named = commands.flatMap((words) =>
    ONLY_PRINTS.test(words[0] ?? "") ? [] : words.filter((word) => MAY_LEAVE.test(word)),
  );
  const edited = placesAt([".", ...entered]).flatMap((path) => projectToEdit(around, path));
  const read = placesAt(named).flatMap((path) => placeAround(path, around) ?? []);
  const all = [...read.map((path) => ({ path, writes: false })), ...edited];
  return [...new Map(all.map((each) => [each.path, each])).values()].slice(0, MAX_PLACES);
};

export const openingStep = ({ path, writes }: Opening): Step => ({
  tool: OPEN_TOOL,
  args: {
    place: path,
    to: writes ? "read and write" : "read",
    until: "the end of this conversation",
    stops: "any background job",
  },
});
