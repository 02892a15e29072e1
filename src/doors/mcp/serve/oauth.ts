import { randomUUID } from "node:crypto";
import type { AuthorizationServerMetadata, OAuthClientMetadata, OAuthTokens } from "@modelcontextprotocol/client";
import ipaddr from "ipaddr.js";
import { SluicegateError } from "../../../base/errors.ts";
import { fetchFrom } from "../../../base/http.ts";
import { isSecureUrl, secureUrl } from "../../../base/secure-url.ts";
import type { Conversation } from "../../../guard/conversation.ts";
import type { Guard } from "../../../guard/guard.ts";
import { secretFrom } from "../../http/access.ts";
import { Rejection } from "../../http/reply.ts";
import { type Credential, type CredentialSource, credentialOf } from "../http-client.ts";
import type { OAuthConfig } from "./config.ts";
import { Logins, type OAuthClient, staleAfter, type Tokens } from "./logins.ts";

export const CALLBACK_PATH = "/oauth/callback";
export const CLIENT_METADATA_PATH = "/oauth/client.json";

const ISSUER = { name: "the issuer", help: "check `oauth.issuer`", maxBytes: 1_000_000, timeoutMs: 10_000 };
const LOGIN_LIFETIME_MS = 10 * 60_000;

type Sdk = typeof import("@modelcontextprotocol/client");
type ClientOptions = Omit<Parameters<Sdk["refreshAuthorization"]>[1], "refreshToken">;

interface Pending {
  readonly state: string;
  readonly codeVerifier: string;
  readonly redirectUri: string;
  readonly client?: OAuthClient | undefined;
}

// It takes a tenth of a second to load, and most gateways never need it.
const sdk = (): Promise<Sdk> => import("@modelcontextprotocol/client");

const fetchFn = fetchFrom(ISSUER);

const tokensFrom = (given: OAuthTokens, client: OAuthClient | undefined): Tokens => ({
  access: given.access_token,
  refresh: given.refresh_token,
  stale: staleAfter(given.expires_in),
  client,
});

/** Some providers have endpoints on other hosts. None has a reason to name this machine, or a bare address. */
const isFitEndpoint = (endpoint: string, issuer: string): boolean => {
  if (!isSecureUrl(endpoint)) return false;
  const { origin, hostname } = new URL(endpoint);
  const isLocal = /^\[|^[^.]*\.?$|\.localhost\.?$/.test(hostname) || ipaddr.isValid(hostname);
  return origin === new URL(issuer).origin || !isLocal;
};

const faultIn = (metadata: AuthorizationServerMetadata, issuer: string): string | undefined => {
  const endpoints = [metadata.authorization_endpoint, metadata.token_endpoint, metadata.registration_endpoint];
  if (!metadata.code_challenge_methods_supported?.includes("S256")) return "does not offer PKCE with S256";
  const areFit = endpoints.every((each) => each === undefined || isFitEndpoint(each, issuer));
  return areFit ? undefined : "names an endpoint that is neither its own nor an https host with a full name";
};

const clientMetadataAt = (base: string): OAuthClientMetadata => ({
  client_name: "Sluicegate",
  application_type: base.startsWith("https:") ? "web" : "native",
  redirect_uris: [base + CALLBACK_PATH],
  grant_types: ["authorization_code", "refresh_token"],
  token_endpoint_auth_method: "none",
});

/** A Client ID Metadata Document: the client's id is the address at which a provider can read this. */
export const clientDocumentAt = (base: string): OAuthClientMetadata & OAuthClient => ({
  client_id: base + CLIENT_METADATA_PATH,
  ...clientMetadataAt(base),
});

const codeOf = (error: unknown): string => (error instanceof Error && "code" in error ? String(error.code) : "");

/** What an authorisation server says may hold a token, so only the kind of its error is kept. */
const failedAt = (step: string, cause: unknown): never => {
  const code = cause instanceof SluicegateError ? cause.subcode : /^[a-z_]{1,40}$/.exec(codeOf(cause))?.[0];
  const problem = `the authorisation server failed at ${step}${code ? ` (${code})` : ""}`;
  throw new SluicegateError("server/login-failed", problem, undefined, { cause });
};

/**
 * A remote server's OAuth login, for each caller. Only `begin` starts one, never a call. The browser's return proves
 * nothing about who began it, so the caller has to bring its code to `finish`: a link sent to a colleague gains nothing.
 */
export class OAuth {
  readonly #name: string;
  readonly #resource: string;
  readonly #config: OAuthConfig;
  readonly #client: OAuthClient | undefined;
  readonly #logins: Logins;
  #metadata: AuthorizationServerMetadata | undefined;

  constructor(name: string, url: string, config: OAuthConfig, folder: string, changeLogin: Guard["changeLogin"]) {
    const { clientId, clientSecret, issuer } = config;
    this.#name = name;
    this.#resource = url;
    this.#config = config;
    this.#client =
      clientId === undefined
        ? undefined
        : { client_id: clientId, client_secret: clientSecret && secretFrom(clientSecret, folder) };
    this.#logins = new Logins((caller, change) => changeLogin([url, issuer, name, caller], change));
  }

  sourceFor(caller: string): CredentialSource {
    let last: Credential | undefined;
    const accessIn = ({ headers }: Credential): string => headers.authorization?.slice("Bearer ".length) ?? "";
    return {
      current: async (): Promise<Credential> => {
        const tokens = await this.#logins.current(caller, (stale) => this.#refresh(stale));
        if (tokens === undefined) {
          const help = `the user signs in by sending POST /${this.#name}/login to the gateway`;
          throw new SluicegateError("server/not-signed-in", `this caller is not signed in to ${this.#name}`, help);
        }
        if (last === undefined || accessIn(last) !== tokens.access)
          last = credentialOf([["authorization", `Bearer ${tokens.access}`]]);
        return last;
      },
      rejected: (credential): Promise<void> => this.#logins.expire(caller, accessIn(credential)),
    };
  }

  /** Gives the address for the caller to open. */
  async begin(caller: string, conversation: Conversation, base: string): Promise<string> {
    const { issuer, scope } = this.#config;
    const [metadata, state, redirectUri] = [await this.#discover(), randomUUID(), base + CALLBACK_PATH];
    const clientInformation = this.#client ?? (await this.#register(metadata, base));
    const { authorizationUrl, codeVerifier } = await (await sdk()).startAuthorization(issuer, {
      metadata,
      clientInformation,
      redirectUrl: redirectUri,
      scope,
      state,
      resource: this.#resource,
    });
    const pending: Pending = { state, codeVerifier, redirectUri, client: this.#client ? undefined : clientInformation };
    await conversation.door.handoffs.leave(this.#pendingOf(caller), pending, LOGIN_LIFETIME_MS);
    return secureUrl(authorizationUrl.href).href;
  }

  /** `returned` is the query with which the browser came back. */
  async finish(caller: string, conversation: Conversation, returned: URLSearchParams): Promise<void> {
    const [pending] = await conversation.door.handoffs.take<Pending>(this.#pendingOf(caller));
    const authorizationCode = returned.get("code");
    if (pending === undefined || pending.state !== returned.get("state") || !authorizationCode)
      throw new Rejection(400, "This is not the code of a login that you began in the last 10 minutes. Begin again.");
    const options = { ...(await this.#asClient(pending.client)), iss: returned.get("iss") ?? undefined };
    const { codeVerifier, redirectUri } = pending;
    const given = await (await sdk())
      .exchangeAuthorization(this.#config.issuer, { ...options, authorizationCode, codeVerifier, redirectUri })
      .catch((cause: unknown) => failedAt("exchanging the code", cause));
    await this.#logins.put(caller, tokensFrom(given, pending.client));
  }

  forget(caller: string): Promise<void> {
    return this.#logins.put(caller, undefined);
  }

  #pendingOf(caller: string): string[] {
    return ["login", this.#name, caller];
  }

  async #asClient(registered: OAuthClient | undefined): Promise<ClientOptions> {
    const clientInformation = registered ?? this.#client;
    if (clientInformation === undefined)
      throw new SluicegateError("server/login-failed", "this login's client has left the config", "sign in again");
    return { metadata: await this.#discover(), clientInformation, resource: this.#resource, fetchFn };
  }

  /** From the issuer in the config, so that the server cannot say where codes and secrets go. */
  async #discover(): Promise<AuthorizationServerMetadata> {
    if (this.#metadata) return this.#metadata;
    const metadata = await (await sdk())
      .discoverAuthorizationServerMetadata(this.#config.issuer, { fetchFn })
      .catch((cause: unknown) => failedAt("giving its metadata", cause));
    const fault = metadata ? faultIn(metadata, this.#config.issuer) : "has no metadata";
    if (!metadata || fault)
      throw new SluicegateError("server/login-failed", `the authorisation server ${fault}`, ISSUER.help);
    this.#metadata = metadata;
    return metadata;
  }

  async #register(metadata: AuthorizationServerMetadata, base: string): Promise<OAuthClient> {
    // A provider fetches the document only from an https address.
    if (metadata.client_id_metadata_document_supported === true && base.startsWith("https:"))
      return { client_id: clientDocumentAt(base).client_id };
    const clientMetadata = clientMetadataAt(base);
    return (await sdk())
      .registerClient(this.#config.issuer, { metadata, clientMetadata, scope: this.#config.scope, fetchFn })
      .catch((cause: unknown) => failedAt("registering a client; set oauth.clientId", cause));
  }

  async #refresh({ refresh: refreshToken, client }: Tokens): Promise<Tokens | undefined> {
    if (refreshToken === undefined) return undefined;
    const options = { ...(await this.#asClient(client)), refreshToken };
    return (await sdk()).refreshAuthorization(this.#config.issuer, options).then(
      (given) => tokensFrom({ ...given, refresh_token: given.refresh_token ?? refreshToken }, client),
      (cause: unknown) => (codeOf(cause) === "invalid_grant" ? undefined : failedAt("a refresh", cause)),
    );
  }
}
