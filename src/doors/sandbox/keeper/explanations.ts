import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { printable } from "../../../base/printable.ts";
import { STAND_IN } from "../../../guard/secrets/files.ts";
import { holds, isReadOnly, isVisible, type Layout } from "../files/layout.ts";

// The sandbox answers with the system's own errors, which do not name it. These lines say that it was the cause. They
// are guesses from a command's text and output, and decide nothing.

export interface Finished {
  readonly command: string;
  /** Its end. */
  readonly output: string;
  readonly failed: boolean;
  readonly cwd: string;
  readonly root: string;
  readonly home: string;
  readonly layout: Layout;
}

const OUTSIDE = "To run this one command outside, start it with `OUTSIDE_SANDBOX=1 `, which asks the user";
const MAX_PATHS = 200;
const CANNOT_WRITE = /Read-only file system|Device or resource busy|\bE(?:ROFS|BUSY)\b|Operation not permitted/;
const CANNOT_READ =
  /No such file|not found|Permission denied|cannot (?:open|access|find)|\bE(?:NOENT|ACCES)\b|does not exist/i;
const NEEDS_THE_MACHINE: readonly (readonly [RegExp, string])[] = [
  [/docker\.sock|Docker daemon|podman\.sock/, "Docker runs outside the sandbox, and cannot be reached from it"],
  [/^sudo: /m, "no command in the sandbox can become root"],
  [
    /connection to your authentication agent|gpg failed to sign/,
    "your SSH and signing keys are hidden from the sandbox",
  ],
  [/kill: .*No such process/, "the sandbox sees only the processes that this conversation has started"],
  [
    /cannot open display|\/dev\/tty: No such device|Failed to connect to (?:the )?bus/i,
    "the sandbox has no desktop and no terminal",
  ],
  [
    /Could not resolve host|Temporary failure in name resolution|Network is unreachable|\b(?:ENETUNREACH|EAI_AGAIN)\b/,
    "the sandbox reaches the network only by HTTP or HTTPS, through the proxy in HTTPS_PROXY",
  ],
];

const pathsIn = (text: string, { cwd, home }: Finished): string[] =>
  [...new Set(text.match(/(?:~|\$HOME)?[\w@.+/-]*[./][\w@.+/-]*[\w/]/g))]
    .slice(0, MAX_PATHS)
    .map((word) => resolve(cwd, word.replace(/^(?:~|\$HOME)(?=\/)/, home)));

const shown = (path: string, { root, home }: Finished): string =>
  printable(holds(root, path) ? relative(root, path) : holds(home, path) ? `~/${relative(home, path)}` : path, 300);

const linesWith = (pattern: RegExp, { output }: Finished): string =>
  output
    .split("\n")
    .filter((line) => pattern.test(line))
    .join("\n");

const ofWrite = (finished: Finished): string | undefined => {
  const { layout } = finished;
  const lines = linesWith(CANNOT_WRITE, finished);
  const paths = pathsIn(lines, finished);
  const isPinned = (path: string): boolean => [...layout.readOnly, ...layout.secrets].some((each) => holds(path, each));
  const isInside = (path: string): boolean => layout.writable.some((folder) => holds(folder, path));
  const guarded = paths.find((path) => isInside(path) && (isReadOnly(layout, path) || isPinned(path)));
  if (guarded !== undefined && /\bgit\b.* push\b/.test(finished.command) && guarded.endsWith("/.git/config"))
    return "git cannot change its settings in the sandbox. Sluicegate has recorded the branch's upstream for it";
  if (guarded !== undefined)
    return `${shown(guarded, finished)} is read-only in the sandbox, since it is or holds a secret or something that runs outside. ${OUTSIDE}`;
  const path = /Read-only file system|EROFS/.test(lines)
    ? paths.findLast((each) => !isInside(each) && !each.includes("/bin/"))
    : undefined;
  if (path === undefined) return undefined;
  const folder = shown(dirname(path) === "/" ? path : dirname(path), finished);
  return `the sandbox writes only to the workspace and /tmp. To allow ${folder}, the user can list it under \`sandbox.write\` in the policy. ${OUTSIDE}`;
};

const ofRead = (finished: Finished): string | undefined => {
  const { layout, command, output, failed } = finished;
  const named = pathsIn(`${command}\n${linesWith(CANNOT_READ, finished)}`, finished);
  const masked = layout.secrets.filter((path) => named.includes(path));
  const [secret = failed && output.includes(STAND_IN) ? layout.secrets[0] : undefined] = masked;
  const cure = "the user can list it under `sandbox.read` in the policy";
  if (secret !== undefined)
    return `the secrets in ${shown(secret, finished)} are hidden from commands. If they need them, ${cure}`;
  const hidden = CANNOT_READ.test(output)
    ? named.find(
        (path) => !isVisible(layout, path) && !holds(path, finished.root) && path !== "/tmp" && existsSync(path),
      )
    : undefined;
  return hidden && `${shown(hidden, finished)} exists, but is hidden from the sandbox. To allow it, ${cure}`;
};

const listensOutside = (port: number): boolean =>
  ["/proc/net/tcp", "/proc/net/tcp6"]
    .filter(existsSync)
    .some((file) =>
      new RegExp(`:${port.toString(16).padStart(4, "0")} \\w+:0000 0A `, "i").test(readFileSync(file, "utf8")),
    );

const ofPort = ({ command, output, failed }: Finished): string | undefined => {
  if (!failed) return undefined;
  const named = [...`${command}\n${output}`.matchAll(/(?:localhost|127\.0\.0\.1|::1\]?)(?::|\W{1,4}port )(\d{2,5})/g)];
  const port =
    /refused|Failed to connect/i.test(output) || output === ""
      ? named
          .map(([, each]) => Number(each))
          .slice(0, 20)
          .find(listensOutside)
      : undefined;
  return port === undefined
    ? undefined
    : `the program at port ${port} runs outside the sandbox. If it speaks HTTP, the user can list http://localhost:${port} under \`egress\` in the policy. ${OUTSIDE}`;
};

export const explain = (finished: Finished): string[] => {
  const need = NEEDS_THE_MACHINE.find(([pattern]) => pattern.test(finished.output))?.[1];
  return [ofWrite(finished), ofRead(finished), need ? `${need}. ${OUTSIDE}` : ofPort(finished)].flatMap(
    (line) => line ?? [],
  );
};

/** Tools keep their own state in folders whose names start with a dot, and no one misses that. */
export const filesInHome = (folder: string, depth = 4): string[] => {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() && depth > 0 && !entry.name.startsWith(".")
        ? [path, ...filesInHome(path, depth - 1)]
        : path;
    });
  } catch {
    return [];
  }
};

/** `made` is what has appeared in the sandbox's own home folder, as paths from there. */
export const explainKeptApart = (made: readonly string[], command: string): string[] => {
  const [name] = made.filter((path) => !path.startsWith(".") || command.includes(`/${path}`) || path === ".gitconfig");
  return name === undefined
    ? []
    : [
        `~/${printable(name, 300)} was written to the sandbox's own home folder, which only this conversation's commands see. To write to the real one, the user can list a folder under \`sandbox.write\` in the policy`,
      ];
};
