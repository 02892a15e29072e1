import { expect, onTestFinished, test } from "vitest";
import { installed } from "../../sandbox/session.ts";
import { goProject } from "../projects/go.ts";
import { nodeProject } from "../projects/node.ts";
import { pythonProject } from "../projects/python.ts";
import { rustProject } from "../projects/rust.ts";
import { PASSED } from "../projects/support.ts";
import { converse, REAL_CLIENTS } from "./clients.ts";
import { addRemote, LOGIN } from "./remote.ts";

const PROJECTS = { Node: nodeProject, Python: pythonProject, Go: goProject, Rust: rustProject };
/** Codex keeps its own sandbox, as it does by default. */
const FLAGS = { codex: ["--sandbox", "workspace-write"] };

for (const client of REAL_CLIENTS)
  test.each(Object.keys(PROJECTS))(
    `${client}, with a scripted model: %s is installed, built, tested and pushed unasked`,
    async (language) => {
      let [project, remote] = [];
      const prepare = async (place) => {
        project = await PROJECTS[language](place);
        onTestFinished(project.registry.close);
        Object.assign(place.env, project.env);
        place.sh("echo .env >> .gitignore");
        remote = await addRemote(place);
      };
      const place = await installed(client, { prepare, init: ["--private-remote"] });
      const script = [
        project.install,
        project.build,
        project.test,
        "git checkout -q -b change && echo more > NOTES.md && git add -A && git commit -qm 'Add notes'",
        "git push -q -u origin change",
        "git pull -q --ff-only && env && cat .git/config",
      ];
      const results = await converse(client, place, script, { flags: FLAGS[client] });
      expect(results[2]).toContain(PASSED);
      expect(results[5]).toContain("merge = refs/heads/change");
      expect(results.join("\n")).not.toContain(LOGIN);
      expect(remote.inRemote("log -1 --format=%s change"), results.join("\n")).toBe("Add notes\n");

      const log = (await place.cli(["log", "--all", "--json"])).stdout;
      const verdicts = [...log.matchAll(/"verdict": ?"(\w+)"/g)].map(([, verdict]) => verdict);
      expect([...new Set(verdicts)], log).toEqual(["allow"]);
      expect(log.split("project.sandboxed").length).toBeGreaterThan(script.length);
      expect((await place.cli(["doctor"])).stdout).toMatch(/enforcing.*\n.*shell commands run in the sandbox/);
    },
  );
