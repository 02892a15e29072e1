import type { Model } from "../../guard/models/model.ts";
import type { Launch } from "../../guard/policy/identity.ts";
import type { PinnedServer } from "../../guard/policy/lock.ts";
import type { Write } from "./client-link.ts";
import type { RoundsOptions } from "./rounds.ts";
import type { Connect, UpstreamOptions } from "./upstream.ts";
import type { Request } from "./wire.ts";

export interface GatewayOptions extends Omit<RoundsOptions, "qualify"> {
  /** What the server is, as the lock, the catalog and the hooks know it. */
  readonly server: Launch;
  /** How it is reached, which may be by way of a sandbox or with one caller's credential. */
  readonly connect: Connect;
  /** Where a server that is a command runs. The default is the working folder. */
  readonly folder?: string | undefined;
  readonly pin: () => PinnedServer | undefined;
  /** Goes before each tool's name for the guard, to tell it from another server's. Client and server never see it. */
  readonly prefix?: string | undefined;
  /** The client's `initialize`, if it was said to another gateway. */
  readonly handshake?: Request | undefined;
  /** The client has presented a capability token. */
  readonly underToken?: boolean | undefined;
  /** Told whenever a call has been decided. */
  readonly onDecided?: (() => void) | undefined;
  /** The command with which a person starts afresh. A refusal that a secret caused names it. */
  readonly resetCommand: string;
  readonly maxMessageBytes: number;
  readonly handles?: boolean | undefined;
  readonly plans?: boolean | undefined;
  readonly quarantined?: Model | undefined;
  readonly onLog?: UpstreamOptions["onLog"];
  readonly write: Write;
  readonly warn: (text: string) => void;
}
