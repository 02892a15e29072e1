import { join } from "node:path";

// Apart from the lock's schemas, which a hook that only needs its name would have to build.
export const lockFileIn = (project: string): string => join(project, "sluicegate.lock");
