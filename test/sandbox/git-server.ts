import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { cleanEnv } from "../support/files.ts";
import { listener } from "./support.ts";

/** Git's own CGI program, behind a login. */
export const gitServer = (projects, key) =>
  listener(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${key}`)}`)
      return response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    const [path, query = ""] = request.url.split("?");
    const env = cleanEnv({
      ...{
        GIT_PROJECT_ROOT: projects,
        GIT_HTTP_EXPORT_ALL: "1",
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
        REMOTE_USER: "sam",
        REQUEST_METHOD: request.method,
      },
      ...{ PATH_INFO: path, QUERY_STRING: query, CONTENT_TYPE: request.headers["content-type"] ?? "" },
    });
    const backend = spawn("git", ["http-backend"], { env });
    request.pipe(backend.stdin.on("error", () => undefined));
    const output = await buffer(backend.stdout);
    const split = output.indexOf("\r\n\r\n");
    response.setHeader("content-type", /^content-type: (.*)$/im.exec(output.subarray(0, split))[1]);
    response.end(output.subarray(split + 4));
  });
