import type { Readable, Writable } from "node:stream";

/** On the sandbox's own loopback. The supervisor opens them, and hands them out. */
export const PROXY_PORT = 3128;
export const RELAY_PORT = 1080;

/** Holds the relay's port, and tells `sluicegate hook` that it is inside. */
export const RELAY_VARIABLE = "SLUICEGATE_RELAY";

/** Carries HTTP/2 to the supervisor: one stream for each command or connection. */
export const CONTROL_FD = 3;

export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** The command has the sandbox's own stdio, or it is carried in frames, with stderr apart or merged into stdout. */
  readonly stdio: "inherited" | "apart" | "merged";
  /** A file that the command writes, whose text comes back with its ending. */
  readonly reportFile?: string | undefined;
}

export type Ending = ({ readonly code: number } | { readonly signal: NodeJS.Signals }) & {
  readonly report?: string | undefined;
};

export interface Status {
  /** Whether any process but the supervisor is left. */
  readonly busy: boolean;
  readonly ports: readonly number[];
}

/** An empty `stdin` ends the input. A `ping` only shows that its sender is there. */
const KINDS = ["message", "stdin", "stdout", "stderr", "signal", "ping"] as const;
export type FrameKind = (typeof KINDS)[number];

const HEADER_BYTES = 5;
const MAX_FRAME_BYTES = 16e6;

/** Resolves once the frame has been taken, or the stream has failed. */
export const sendFrame = (stream: Writable, kind: FrameKind, body: Buffer | string = ""): Promise<void> => {
  const frame = Buffer.concat([Buffer.alloc(HEADER_BYTES, KINDS.indexOf(kind)), Buffer.from(body)]);
  frame.writeUInt32BE(frame.length - HEADER_BYTES, 1);
  return new Promise((resolve) => void stream.write(frame, () => resolve()));
};

export const sendMessage = (stream: Writable, message: object): Promise<void> =>
  sendFrame(stream, "message", JSON.stringify(message));

export type Frames = AsyncGenerator<[FrameKind, Buffer], undefined>;

/** The frames of a stream, until it ends, fails or holds something else. */
export async function* framesIn(stream: Readable): Frames {
  let held = Buffer.alloc(0);
  try {
    for await (const chunk of stream.on("error", () => undefined).iterator({ destroyOnReturn: false })) {
      held = Buffer.concat([held, chunk]);
      while (held.length >= HEADER_BYTES) {
        const [kind, end] = [KINDS[held.readUInt8(0)], HEADER_BYTES + held.readUInt32BE(1)];
        if (kind === undefined || end > MAX_FRAME_BYTES) return;
        if (held.length < end) break;
        yield [kind, held.subarray(HEADER_BYTES, end)];
        held = held.subarray(end);
      }
    }
  } catch {
    // The other side has gone, which ends the frames as well.
  }
}

/** Undefined if the frames end first. */
export const nextMessage = async <T>(frames: Frames): Promise<T | undefined> => {
  const { value } = await frames.next();
  return value?.[0] === "message" ? JSON.parse(value[1].toString()) : undefined;
};
