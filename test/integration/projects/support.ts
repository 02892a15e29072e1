import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** Where the project goes, and the temporary home that gets the settings which point at the mock. */
export interface Place {
  readonly root: string;
  readonly home: string;
}

export interface Registry {
  readonly origin: string;
  /** Such as `GET /greeting`. */
  readonly requests: string[];
  /** Once this is set, the registry answers only a request with this token. */
  token?: string;
  close(): void;
}

/** A small real project with one dependency. Its test prints `PASSED` only if that dependency works. */
export interface SampleProject {
  /** With HOME, all the variables that its commands need. */
  readonly env: Readonly<Record<string, string>>;
  readonly install: string;
  readonly build: string;
  readonly test: string;
  readonly registry: Registry;
}

export type Files = Readonly<Record<string, string | object>>;

export const GREETING = "hello from the registry";
export const PASSED = "the sample's test passed";
export const TOOLS = fileURLToPath(new URL("../tools", import.meta.url));

const bytesOf = (content: string | object): string | Buffer =>
  typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content);

export const writeFiles = (folder: string, files: Files): void => {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytesOf(content));
  }
};

const packed = (files: Files, program: string, args: string[]): Buffer => {
  const folder = mkdtempSync(join(tmpdir(), "package-"));
  try {
    writeFiles(folder, files);
    return execFileSync(program, [...args, ...Object.keys(files)], {
      cwd: folder,
      env: { ...toolchainVariables(), HOME: folder },
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
};

const ZIP = `import io, sys, zipfile
data = io.BytesIO()
with zipfile.ZipFile(data, "w") as archive:
    for name in sys.argv[1:]: archive.write(name)
sys.stdout.buffer.write(data.getvalue())`;

export const tarball = (files: Files): Buffer => packed(files, "tar", ["-czf", "-"]);
export const zip = (files: Files): Buffer => packed(files, "python3", ["-c", ZIP]);

export const digest = (algorithm: string, bytes: Buffer, encoding: "hex" | "base64" = "hex"): string =>
  createHash(algorithm).update(bytes).digest(encoding);

/** Serves fixed paths on loopback. `pagesAt` is given the origin, for pages that link to others. */
export const mockRegistry = async (pagesAt: (origin: string) => Files): Promise<Registry> => {
  const requests: string[] = [];
  const server = createServer().unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://localhost:${(server.address() as AddressInfo).port}`;
  const pages = new Map(Object.entries(pagesAt(origin)));
  const registry: Registry = { origin, requests, close: () => void server.close().closeAllConnections() };
  server.on("request", ({ method, url = "", headers }, response) => {
    requests.push(`${method} ${url}`);
    if (registry.token && headers.authorization !== `Bearer ${registry.token}`)
      return void response.writeHead(401).end();
    const page = pages.get(url);
    if (page === undefined) return void response.writeHead(404).end();
    const type = Buffer.isBuffer(page)
      ? "application/octet-stream"
      : typeof page === "string"
        ? "text/html"
        : "application/json";
    const body = bytesOf(page);
    response.writeHead(200, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
  });
  return registry;
};

/** Version managers look in the home folder, so under a temporary one they are told where they really are. */
export const toolchainVariables = (...morePath: string[]): Record<string, string> => {
  const { PATH = "", RUSTUP_HOME, PYENV_ROOT } = process.env;
  const beside = (end: string, way: string): string | undefined =>
    PATH.split(delimiter)
      .flatMap((folder) => (folder.endsWith(end) ? join(folder, way) : []))
      .find((folder) => existsSync(folder));
  const rustup = RUSTUP_HOME ?? beside("/.cargo/bin", "../../.rustup");
  const pyenv = PYENV_ROOT ?? beside("/.pyenv/shims", "..");
  return {
    PATH: [...morePath, PATH].join(delimiter),
    LANG: "C.UTF-8",
    ...(rustup && { RUSTUP_HOME: rustup }),
    ...(pyenv && { PYENV_ROOT: pyenv }),
  };
};

/** Puts a program on the search path as its installer would: as a link in ~/.local/bin. */
export const linkProgram = (home: string, name: string, program: string): string => {
  if (!existsSync(program)) throw new Error(`${name} is missing: install test/integration/tools as .ci/run does`);
  const folder = join(home, ".local/bin");
  mkdirSync(folder, { recursive: true });
  symlinkSync(program, join(folder, name));
  return folder;
};
