import type { Door } from "../../guard/door.ts";
import { within } from "../../guard/workspace/real-place.ts";
import { openingsOf } from "../sandbox/openings.ts";
import { isOpen, openingStep, placesOfCommand, projectToEdit } from "./other-places.ts";
import type { Step, Surroundings } from "./steps.ts";

/** Tells the sandbox of the files that a tool opens. Gives those that are the conversation's own temporary files. */
export type ShareFiles = (paths: readonly string[], writes: boolean) => Promise<readonly string[]>;

const pathOf = ({ args }: Step): string => String(args.path);

const filesIn = (steps: readonly Step[]): Step[] =>
  steps.filter(({ tool, defect }) => tool.startsWith("file.") && !defect);

/** The steps of a call, where commands and the client's file tools can reach the same places. */
export const besideSandbox = async (
  translate: () => Step[],
  around: Surroundings,
  door: Door,
  shareFiles: ShareFiles,
): Promise<Step[]> => {
  const first = translate();
  const writes = filesIn(first).some(({ tool }) => !tool.startsWith("file.read"));
  // The guard will deny that, so nothing need stop for it.
  if (
    writes &&
    filesIn(first).some((step) => !step.tool.startsWith("file.read") && around.workspace.isGuardsOwn(pathOf(step)))
  )
    return first;
  const temporary = filesIn(first).length > 0 ? await shareFiles(filesIn(first).map(pathOf), writes) : [];
  // Only now does the sandbox stand still, so that a path stays what it is found to be.
  const steps = writes ? translate() : first;
  const edits = filesIn(steps).filter(({ tool }) => tool === "file.write");
  const wanted = [
    ...edits.flatMap((step) => projectToEdit(around, pathOf(step))),
    ...steps.flatMap(({ tool, args }) =>
      tool === "project.sandboxed" ? placesOfCommand(around, String(args.command)) : [],
    ),
  ];
  const opened = wanted.length > 0 ? await openingsOf(door) : [];
  const closed = wanted.filter((each) => !isOpen(each, opened, door.policy, around.machine.home));

  // A command could make the same change, or can once the person has said yes, so the tool needs no grant of its own.
  const granted = (step: Step): Step => {
    const path = pathOf(step);
    const isShared =
      edits.includes(step) && (temporary.includes(path) || wanted.some((each) => within(each.path, path)));
    const grant = {
      tool: step.tool,
      args: { path: path.replaceAll("*", "\\*") },
      from: "policy",
      id: "sandbox",
    } as const;
    return isShared ? { ...step, grant } : step;
  };
  return [...steps.map(granted), ...[...new Map(closed.map((each) => [each.path, each])).values()].map(openingStep)];
};
