// Started when the process that looked after a sandbox has died.
import { tidyUpAfter } from "./recovery.ts";

const [project = "", pid] = process.argv.slice(2);
await tidyUpAfter(project, Number(pid));
