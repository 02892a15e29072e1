// The fields of an A2A 1.0 agent card. This one table drives reading a card and working out what was signed.

export type Shape = "text" | "flag" | "json" | { readonly list: Shape } | { readonly map: Shape } | Message;

type Fields = Readonly<Record<string, Shape>>;

interface Message {
  readonly fields: Fields;
  /** These are required or optional in the protocol's terms: they are signed even at their defaults. */
  readonly kept: Fields;
  /** The name under which the JavaScript SDK holds the one field that is set. */
  readonly oneOf?: string;
}

const message = (kept: Fields, plain: Fields = {}): Message => ({ fields: { ...kept, ...plain }, kept });

const texts: Shape = { list: "text" };
const scopes: Shape = { map: "text" };
const description = "text";
const refreshUrl = "text";
const securityRequirements: Shape = { list: message({}, { schemes: { map: message({}, { list: texts }) } }) };

const flows: Shape = {
  oneOf: "flow",
  ...message({
    authorizationCode: message(
      { authorizationUrl: "text", tokenUrl: "text", scopes },
      { refreshUrl, pkceRequired: "flag" },
    ),
    clientCredentials: message({ tokenUrl: "text", scopes }, { refreshUrl }),
    implicit: message({}, { authorizationUrl: "text", refreshUrl, scopes }),
    password: message({}, { tokenUrl: "text", refreshUrl, scopes }),
    deviceCode: message({ deviceAuthorizationUrl: "text", tokenUrl: "text", scopes }, { refreshUrl }),
  }),
};

const scheme: Shape = {
  oneOf: "scheme",
  ...message({
    apiKeySecurityScheme: message({ location: "text", name: "text" }, { description }),
    httpAuthSecurityScheme: message({ scheme: "text" }, { description, bearerFormat: "text" }),
    oauth2SecurityScheme: message({ flows }, { description, oauth2MetadataUrl: "text" }),
    openIdConnectSecurityScheme: message({ openIdConnectUrl: "text" }, { description }),
    mtlsSecurityScheme: message({}, { description }),
  }),
};

const skill = message(
  { id: "text", name: "text", description, tags: texts },
  { examples: texts, inputModes: texts, outputModes: texts, securityRequirements },
);

export const CARD: Shape = message(
  {
    name: "text",
    description,
    version: "text",
    supportedInterfaces: {
      list: message({ url: "text", protocolBinding: "text", protocolVersion: "text" }, { tenant: "text" }),
    },
    provider: message({ url: "text", organization: "text" }),
    documentationUrl: "text",
    iconUrl: "text",
    capabilities: message(
      { streaming: "flag", pushNotifications: "flag", extendedAgentCard: "flag" },
      { extensions: { list: message({ params: "json" }, { uri: "text", description, required: "flag" }) } },
    ),
    defaultInputModes: texts,
    defaultOutputModes: texts,
    skills: { list: skill },
  },
  { securitySchemes: { map: scheme }, securityRequirements },
);
