import { Server } from "node:net";

// Loaded before Portkey's gateway, which would listen on every interface and has no option for the address.

const { listen } = Server.prototype;
Server.prototype.listen = function (this: Server, port: unknown, ...rest: unknown[]): Server {
  if (typeof port !== "number") throw new Error("cannot keep this server on loopback");
  return Reflect.apply(listen, this, [port, "127.0.0.1", ...rest.filter((each) => typeof each === "function")]);
};
