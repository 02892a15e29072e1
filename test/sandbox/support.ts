import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { onTestFinished, test } from "vitest";
import { CLI } from "../support/cli.ts";
import { cleanEnv, folder } from "../support/files.ts";

export const CANARY = "canary7c41d09be2f6";

const works = (program, ...args) => spawnSync(program, args, { env: cleanEnv() }).status === 0;
const available =
  works("bwrap", ..."--unshare-all --ro-bind / / --proc /proc true".split(" ")) &&
  works("socat", "-V") &&
  works("curl", "-V");
const WHY = "it needs Linux with user namespaces, bubblewrap, socat and curl";

const skips = !available && process.env.SLUICEGATE_NO_SKIPS !== "1";
if (skips) process.stderr.write(`Skipped tests of the real sandbox: ${WHY}.\n`);

export const sandboxTest = (name, body) =>
  test.skipIf(skips)(name, { timeout: 180_000 }, () => {
    if (!available) throw new Error(`SLUICEGATE_NO_SKIPS is set, and this test cannot run: ${WHY}`);
    return body();
  });

export const put = (path, content) => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
};

/** Starts commands in a project, in the sandbox or bare. They do not block, as the test's own servers have to answer. */
export const launcher = ({ home, root }, more = {}) => {
  const env = cleanEnv({ HOME: home, SLUICEGATE_SYSTEM_ROOT: join(home, "system"), ...more });
  const bare = ([program, ...args], input = "") => {
    const child = spawn(program, args, { cwd: root, env });
    onTestFinished(() => void child.kill());
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].on("data", (chunk) => {
        output[name] += chunk;
      });
    child.stdin.on("error", () => undefined);
    if (input !== null) child.stdin.end(input);
    const ended = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
    return Object.assign(ended, { child, output });
  };
  const cli = (args, input) => bare([process.execPath, CLI, ...args], input);
  return { env, bare, cli, inside: (command, input) => cli(["run", "--", ...command], input) };
};

export const workspace = (policy = {}, env = {}) => {
  const home = folder();
  const root = join(home, "work");
  put(join(root, "sluicegate.yaml"), { version: 1, ...policy });
  return { home, root, ...launcher({ home, root }, env) };
};

/** A script that tries each command and prints the names of those that succeed, and a way to read that. */
export const trying = (attempts) => [
  "sh",
  "-c",
  Object.entries(attempts)
    .map(([name, command]) => `if (${command}) >/dev/null 2>&1; then echo '${name}'; fi`)
    .concat("echo end")
    .join("\n"),
];

export const succeeded = ({ stdout, stderr }) => {
  if (!stdout.endsWith("end\n")) throw new Error(`the script did not finish: ${stderr}`);
  return stdout.split("\n").slice(0, -2);
};

/** An HTTP server on loopback that keeps what it is sent. */
export const listener = async (
  answer = (_request, response) => response.end("ok"),
  path = undefined,
  host = "127.0.0.1",
) => {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push({ url: request.url, authorization: request.headers.authorization });
    answer(request, response);
  });
  await once(path ? server.listen(path) : server.listen(0, host), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { seen, port, origin: `http://localhost:${port}` };
};
