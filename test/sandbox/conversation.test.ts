import { expect } from "vitest";
import { installed, KEY, session } from "./session.ts";
import { sandboxTest } from "./support.ts";

const SCRIPT = 'for name in .env; do cat "$name"; done; echo "and $(cat)" > /dev/stderr; exit 3';

for (const client of ["claude-code", "codex", "gemini", "cursor"])
  sandboxTest(
    `${client}: any command is quiet, sees no secret, and keeps its input, output and exit code`,
    async () => {
      const place = await installed(client);
      expect(await (await session(client, place)).run(SCRIPT, { input: "input" })).toMatchObject({
        verdict: "quiet",
        status: 3,
        stdout: "PORT=3000\nPAYMENT_KEY=hidden-by-sluicegate\n",
        stderr: expect.stringMatching(/^and input\nsluicegate: the secrets in \.env are hidden.*sandbox\.read/),
      });
      expect((await place.bare(["bash", "-c", SCRIPT])).stdout).toContain(KEY);
    },
  );
