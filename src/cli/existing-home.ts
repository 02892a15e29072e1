import { SluicegateError } from "../base/errors.ts";
import { stateFolder } from "../base/state-folder.ts";
import { withBackgroundJobs } from "../guard/records/background-jobs.ts";
import { type Home, hasRecord, openHome } from "../guard/store/home.ts";

/** Runs a command on the state folder. A mistyped folder must not look like an empty, valid record. */
export const withExistingHome = async <T>(work: (home: Home) => Promise<T>): Promise<T> => {
  const folder = stateFolder();
  if (!hasRecord(folder)) {
    throw new SluicegateError(
      "store/not-found",
      `there is no record in ${folder}`,
      "set SLUICEGATE_HOME to the folder that the agent's guard uses",
    );
  }
  const home = await withBackgroundJobs(await openHome(folder));
  try {
    return await work(home);
  } finally {
    await home.close();
  }
};
