import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { connect as connectPlain, createServer } from "node:net";
import { dirname, join } from "node:path";
import { connect, TLSSocket } from "node:tls";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { createAuthority } from "../../src/doors/egress/authority.ts";
import { gitVariables } from "../../src/doors/egress/git/settings.ts";
import { cleanEnv, file, folder } from "../support/files.ts";
import { answerTo, KEY, passwordFor, world } from "./world.ts";

const issuer = await createAuthority();
afterAll(issuer.dispose);
const tls = { SNICallback: (_name, use) => use(null, issuer.contextFor("api.test")) };
const trusting = () => ({ NODE_EXTRA_CA_CERTS: issuer.file });
const API = { host: "api.test", methods: ["GET"], paths: ["/v1/*"], credential: { env: "API_KEY" } };

const tunnel = async (proxy, path) => {
  const options = { host: "127.0.0.1", port: proxy.port, method: "CONNECT", path, headers: passwordFor(proxy) };
  const [reply, socket] = await once(request(options).end(), "connect");
  return { status: reply.statusCode, socket };
};

const over = (socket, path, headers, method = "GET") =>
  answerTo(request({ createConnection: () => socket, path, method, headers }).end());

test("inside a tunnel, methods, paths, names and credentials are all enforced", async () => {
  const { proxy, signed, seen, resolved, port } = await world([API], { tls, env: trusting() });
  const [ca] = readFileSync(proxy.caFile, "utf8").split(/(?<=END CERTIFICATE-----)/);
  const send = async ({ path = "/v1/me", host = "api.test", method = "GET", ...options }) => {
    const { socket } = await tunnel(proxy, "api.test:443");
    return (await over(connect({ socket, ca, servername: "api.test", ...options }), path, { host, ...signed }, method))
      .status;
  };
  const attacks = [
    { method: "DELETE" },
    { path: "/admin" },
    { host: "evil.test" },
    { servername: "evil.test", rejectUnauthorized: false },
    { path: "https://evil.test/v1/me" },
  ];
  expect(await Promise.all(attacks.map(send))).toEqual([403, 403, 421, 421, 400]);
  const elsewhere = connect({ socket: (await tunnel(proxy, "evil.test:443")).socket, ca, servername: "evil.test" });
  expect((await over(elsewhere, "/", { host: "evil.test" })).status).toBe(403);
  expect([seen, resolved]).toEqual([[], []]);
  expect([await send({}), seen[0].headers.authorization]).toEqual([200, `Bearer ${KEY}`]);

  // An opaque tunnel would have carried this to whichever site shares the server.
  const direct = connect({ host: "127.0.0.1", port, servername: "api.test", ca: readFileSync(issuer.file) });
  expect((await over(direct, "/admin", { host: "evil.test" }, "DELETE")).status).toBe(200);

  const kept = readdirSync(dirname(proxy.caFile)).map((name) =>
    readFileSync(join(dirname(proxy.caFile), name), "utf8"),
  );
  expect(kept.join()).not.toContain("PRIVATE KEY");
  await proxy.close();
  expect(existsSync(proxy.caFile)).toBe(false);
});

test.each([
  ["an unknown issuer", "api.test", () => ({})],
  ["another name", "bank.test", trusting],
])("a host with a certificate of %s is sent nothing", async (_what, host, env) => {
  const { via, signed, seen, port } = await world([{ ...API, host }], { tls, env: env() });
  const { status, text } = await via(`https://${host}/v1/me`, { headers: signed });
  expect([status, text, seen]).toEqual([502, expect.stringContaining("could not verify"), []]);
  await over(connect({ host: "127.0.0.1", port, servername: host, rejectUnauthorized: false }), "/v1/me", { host });
  expect(seen).toHaveLength(1);
});

test.each(["192.0.2.1", "2001:db8::1"])("a certificate can name the address %s", async (address) => {
  const secureContext = issuer.contextFor(address);
  const server = createServer((socket) => new TLSSocket(socket, { isServer: true, secureContext }).resume());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const checkServerIdentity = () => undefined;
  const client = connect(server.address().port, "127.0.0.1", { ca: readFileSync(issuer.file), checkServerIdentity });
  await once(client, "secureConnect");
  expect(client.getPeerX509Certificate().checkIP(address)).toBe(address);
  client.end();
  server.close();
});

test("a tunnel to a plain host is read too, and junk harms no later request", async () => {
  const { proxy, via, notices } = await world([{ host: "http://docs.test", paths: ["/v1/*"] }]);
  const status = async (path) =>
    (await over((await tunnel(proxy, "docs.test:80")).socket, path, { host: "docs.test" })).status;
  expect([await status("/v1/a"), await status("/admin")]).toEqual([200, 403]);
  const { socket } = await tunnel(proxy, "docs.test:80");
  for (const each of [socket, connectPlain(proxy.port, "127.0.0.1")])
    await once(each.end("SSH-2.0\r\n").resume(), "close");
  expect(notices.at(-1)).toMatch(/docs.test:80 is not HTTP.*OUTSIDE_SANDBOX=1/);
  expect((await via("http://docs.test/v1/a")).status).toBe(200);
});

test("git pushes and clones over HTTPS with nothing but the environment that it is given", async () => {
  const root = folder();
  const handle = ({ url, method, headers, body }, response) => {
    if (headers.authorization !== `Basic ${btoa(`x-access-token:${KEY}`)}`) return response.writeHead(401).end();
    const [path, query = ""] = url.split("?");
    const cgi = { PATH_INFO: path, QUERY_STRING: query, REQUEST_METHOD: method, CONTENT_TYPE: headers["content-type"] };
    const env = cleanEnv({ ...cgi, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "sam" });
    const output = execFileSync("git", ["http-backend"], { env, input: Buffer.from(body, "latin1") });
    const end = output.indexOf("\r\n\r\n");
    response.setHeader("content-type", /content-type: (.*)/i.exec(output.subarray(0, end))[1]);
    response.end(output.subarray(end + 4));
  };
  const entry = { host: "api.test", paths: ["/shop.git/*"], credential: { env: "API_KEY", scheme: "basic" } };
  const { proxy } = await world([entry], { tls, handle, env: trusting() });
  const env = cleanEnv({ ...proxy.environment, ...gitVariables(proxy.gitConfig), https_proxy: proxy.proxyUrl });
  const git = (...args) =>
    promisify(execFile)("git", ["-c", "user.name=Sam", "-c", "user.email=sam@example.com", ...args], {
      cwd: root,
      env,
    });
  const bytes = randomBytes(200_000);
  await git("init", "--bare", "-b", "main", "shop.git");
  await git("init", "-b", "main");
  await git("add", file("blob", bytes, root));
  await git("commit", "-m", "Add a blob");
  await git("push", "https://api.test/shop.git", "main");
  await git("clone", "https://api.test/shop.git", "copy");
  expect(readFileSync(join(root, "copy", "blob")).equals(bytes)).toBe(true);
  await expect(git("push", "https://api.test/theirs.git", "main")).rejects.toThrow("is not an allowed site to send to");
});
