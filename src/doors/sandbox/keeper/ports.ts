import { createServer, type Server } from "node:net";
import { pipeline } from "node:stream";
import { PROXY_PORT } from "../process/protocol.ts";
import type { Sandbox } from "../process/sandbox.ts";

/** Below this, a port is for the system's own services. */
const FIRST_PORT = 1024;

/** Lets the user's browser reach a server inside, at the same port of this machine's loopback. */
export class ForwardedPorts {
  readonly #servers = new Map<number, Server>();
  readonly #notify: (line: string) => void;

  constructor(notify: (line: string) => void) {
    this.#notify = notify;
  }

  match(ports: readonly number[], sandbox?: Sandbox): void {
    for (const [port, server] of this.#servers) {
      if (ports.includes(port)) continue;
      server.close();
      this.#servers.delete(port);
    }
    for (const port of ports)
      if (sandbox && port >= FIRST_PORT && port !== PROXY_PORT && !this.#servers.has(port))
        this.#forward(port, sandbox);
  }

  #forward(port: number, sandbox: Sandbox): void {
    const server = createServer({ allowHalfOpen: true }, async (outer) => {
      outer.on("error", () => undefined);
      const inner = await sandbox.connect(port);
      if (inner) pipeline(outer, inner, outer, () => undefined);
      else outer.destroy();
    });
    server.on("error", () =>
      this.#notify(`port ${port} is in use outside the sandbox, so a browser reaches that program. Use another port`),
    );
    this.#servers.set(port, server.listen(port, "127.0.0.1"));
  }
}
