import type { IncomingMessage, ServerResponse } from "node:http";
import type { Fields } from "./fields.ts";
import type { Format } from "./format.ts";
import { passedOn } from "./upstream.ts";

/** The agent's side of one request. Its headers go out with the first thing that it is shown. */
export class Outlet {
  readonly #response: ServerResponse;
  readonly #format: Format;

  constructor(response: ServerResponse, format: Format) {
    this.#response = response;
    this.#format = format;
  }

  get isClosed(): boolean {
    return this.#response.destroyed;
  }

  /** The provider's status and headers, such as those about its rate limits. */
  copyHead({ statusCode = 502, headers }: IncomingMessage): void {
    this.#response.statusCode = statusCode;
    for (const [name, value] of Object.entries(passedOn(headers))) this.header(name, value ?? "");
  }

  header(name: string, value: string | number | readonly string[]): void {
    if (!this.#response.headersSent) this.#response.setHeader(name, value);
  }

  send(text: string, type?: string): void {
    if (type) this.header("content-type", type);
    this.#response.end(text);
  }

  async events(events: readonly Fields[]): Promise<void> {
    const response = this.#response;
    if (events.length === 0 || response.write(this.#linesOf(events)) || this.isClosed) return;
    await new Promise<void>((resolve) => {
      const goOn = (): void => {
        response.off("drain", goOn).off("close", goOn);
        resolve();
      };
      response.on("drain", goOn).on("close", goOn);
    });
  }

  /** A stream that ends in an error has no last line, which a client would take for success. */
  lastEvents(events: readonly Fields[], isError = false): void {
    const { lastLine } = this.#format;
    this.#response.end(this.#linesOf(events) + (lastLine && !isError ? `data: ${lastLine}\n\n` : ""));
  }

  /** Keeps a stream that has begun from being dropped while a person thinks. */
  keepAlive(): void {
    if (this.#response.headersSent) this.#response.write(":\n\n");
  }

  #linesOf(events: readonly Fields[]): string {
    this.header("content-type", "text/event-stream");
    this.header("x-accel-buffering", "no");
    // A name with a line break in it could start an event of its own.
    const nameOf = ({ type }: Fields): string =>
      this.#format.lastLine ? "" : `event: ${String(type).replace(/[^\w.]/g, "")}\n`;
    return events.map((event) => `${nameOf(event)}data: ${JSON.stringify(event)}\n\n`).join("");
  }
}
