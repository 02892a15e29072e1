import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { onTestFinished } from "vitest";
import { api } from "../../src/console/api.ts";
import { startConsole } from "../../src/console/server.ts";
import { operatorOf } from "../../src/guard/operator.ts";
import { openHome } from "../../src/guard/store/home.ts";
import { attempt, EVE, officeGuard, officePolicy, taint } from "../support/office.ts";

/** A guard, and a console with a connection of its own to the same store. `outage.on` makes that connection fail. */
export const office = async (policy = {}) => {
  const guard = await officeGuard({ policy });
  const [home, closed] = [await openHome(), await openHome()];
  await closed.close();
  const outage = { on: false };
  const store = new Proxy(home.store, {
    get: (open, key) => (key === "vault" ? open.vault : open[key].bind(outage.on ? closed.store : open)),
  });
  const running = await startConsole(operatorOf({ ...home, store }), { policy: officePolicy(policy) });
  onTestFinished(async () => {
    await running.close();
    await home.close();
  });
  return { guard, running, outage };
};

export const mail = (conversation, to = EVE, body = "the figures") => attempt(conversation, "mail", { to, body });

/** A hijacked conversation whose mail waits for a person. */
export const hijacked = async (guard, to = EVE, options = {}) => {
  const conversation = await guard.conversation({ request: "Sum up my notes", wholeContext: true, ...options });
  await taint(conversation);
  await mail(conversation, to);
  return conversation;
};

export const serve = async (listener) => {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
};

/** The console's actions with none of its checks, to show that an attack would work. */
export const undefended = (guard) =>
  serve(
    getRequestListener(new Hono().route("/api", api(operatorOf(guard.home))).fetch, { overrideGlobalObjects: false }),
  );
