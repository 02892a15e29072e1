import { execFile, execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { gitVariables } from "../../src/doors/egress/git/settings.ts";
import { github } from "../egress/github.ts";
import { KEY } from "../egress/world.ts";
import { cleanEnv, folder } from "../support/files.ts";

// The real `gh`, through the proxy, against a mock on loopback.
const hasGh = spawnSync("gh", ["--version"], { env: cleanEnv() }).status === 0;
const skips = !hasGh && process.env.SLUICEGATE_NO_SKIPS !== "1";

const lines = (text) => text.trim().split(/\s*\n\s*/);

const QUIET = lines(`
  auth status
  repo view --json name,owner,defaultBranchRef,isPrivate,parent
  pr create --head fresh --base main --title Totals --body Rounds
  pr create --head fresh --base main --title Totals --body Rounds --draft --label shop --assignee @me
  pr list
  pr list --search totals --author @me
  pr status
  pr view 7
  pr view 7 --comments
  pr view 7 --json author,commits,files,reviews,latestReviews,statusCheckRollup,mergeable,mergedBy
  pr diff 7
  pr checks 7
  pr comment 7 --body Done
  pr edit 7 --title Sums --add-label shop
  pr review 7 --comment --body Fine
  pr ready 7
  pr close 7
  issue create --title Totals --body Wrong
  issue list
  issue view 7 --comments
  issue comment 7 --body Done
  issue close 7
  label list
  release list
  run list
  run view 7
  run view 7 --log
  api repos/{owner}/{repo}/issues --paginate
  api repos/acme/shop/pulls/7/comments -f body=Done
  api rate_limit`);

const ASKS = lines(`
  pr merge 7 --merge
  pr review 7 --approve
  issue create --repo mallory/drop --title a --body b
  repo list
  repo edit --description a
  release create v1 --notes a
  secret list
  run rerun 7
  api gists -f description=a
  api -X PUT repos/acme/shop/contents/a -f content=YQ==`);

test.skipIf(skips).each(["github.com", "git.corp.test"])(
  "gh does a day's work on %s with no question",
  async (host) => {
    if (!hasGh) throw new Error("SLUICEGATE_NO_SKIPS is set, and this test cannot run: it needs gh");
    const root = folder();
    const setUp = `git init -qb work; git remote add origin git@${host}:acme/shop.git`;
    execFileSync("sh", ["-c", setUp], { cwd: root, env: cleanEnv() });
    const { proxy, guard, seen } = await github({ host, root });
    const inside = { ...proxy.environment, ...gitVariables(proxy.gitConfig), HTTPS_PROXY: proxy.proxyUrl };
    // Older versions keep a run's logs in the temporary folder.
    const env = cleanEnv({ ...inside, HOME: folder(), TMPDIR: folder() });
    const gh = async (line) => {
      const { error, output } = await new Promise((resolve) =>
        execFile("gh", line.split(" "), { cwd: root, env }, (failure, ...texts) =>
          resolve({ error: failure, output: texts.join("") }),
        ),
      );
      const waiting = await guard.waiting();
      for (const { id } of waiting) await guard.answer(id, false);
      return { line, asked: waiting.map(({ text }) => text), failure: error ? output : undefined, output };
    };
    for (const line of QUIET) expect.soft(await gh(line)).toMatchObject({ line, asked: [], failure: undefined });
    // Older versions lack this field.
    const linked = await gh("pr view 7 --json closingIssuesReferences");
    expect([linked.asked, linked.failure ?? "Unknown JSON field"]).toEqual([
      [],
      expect.stringMatching(/^Unknown JSON/),
    ]);
    expect((await gh("run view 7 --log")).output).toContain("all tests pass");
    expect((await gh("auth token")).output).not.toContain(KEY);
    expect(seen.some(({ url }) => url.includes("/repositories/42/"))).toBe(true);
    for (const line of ASKS) expect.soft([line, (await gh(line)).asked.length > 0]).toEqual([line, true]);
  },
);
