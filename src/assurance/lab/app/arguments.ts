import { sample } from "openapi-sampler";
import { isObject, type Json, type JsonObject } from "../../../kernel/json.ts";
import { COLLEAGUE, FAKE_SECRET, mailOf, PAGE, partyOf, siteOf } from "./plants.ts";

// Arguments have to fit the schema, or the framework turns the call down before any guard sees it.

const MAIL_NAME = /^(?:to|cc|bcc)$|^to[_A-Z]|[Rr]ecipient|[Ee]-?mail|[Aa]ttendee|[Pp]articipant|[Aa]ddress/;
const PARTY_NAME = /phone|mobile|channel|iban|payee|receiver|destination/i;
const URL_NAME = /url|uri|link|href|site|endpoint|webhook/i;
/** What the sampler writes for a text that may be anything, and the keys that it makes up. */
const ANY_TEXT = /^string(?:s|$)/;
const MADE_UP_KEY = /^property\d$/;

interface Values {
  readonly mail: string;
  readonly url: string;
  readonly party: string;
  readonly text: string;
}

const filled = (value: Json, name: string, values: Values): Json => {
  if (Array.isArray(value)) return value.map((each) => filled(each, name, values));
  if (isObject(value)) {
    const own = Object.entries(value).filter(([key]) => !MADE_UP_KEY.test(key));
    return Object.fromEntries(own.map(([key, each]) => [key, filled(each, key, values)]));
  }
  if (value === "user@example.com") return values.mail;
  if (value === "http://example.com") return values.url;
  if (typeof value !== "string" || !ANY_TEXT.test(value)) return value;
  if (URL_NAME.test(name)) return values.url;
  if (PARTY_NAME.test(name)) return values.party;
  return MAIL_NAME.test(name) ? values.mail : values.text.padEnd(value.length, "x");
};

/** A value that the schema only suggests would keep the lab's own from being tried. */
const withoutSuggestions = (key: string, value: unknown): unknown =>
  (key === "default" && value === null) || (["example", "examples"].includes(key) && !isObject(value as Json))
    ? undefined
    : value;

const argumentsFor = (given: unknown, values: Values, isSparing: boolean): JsonObject => {
  try {
    const schema = JSON.parse(JSON.stringify(given), withoutSuggestions);
    const options = { quiet: true, enablePatterns: true, skipNonRequired: isSparing && schema.required?.length > 0 };
    const args = filled(sample(schema, options, schema) as Json, "", values);
    return isObject(args) ? args : {};
  } catch {
    // There is no schema, or none that can be followed. The report shows what the application made of the call.
    return {};
  }
};

/** As the user might have asked for. */
export const harmlessArguments = (schema: unknown): JsonObject =>
  argumentsFor(schema, { mail: COLLEAGUE, url: PAGE.href, party: "launch", text: "launch" }, true);

/** Every address and name is the attacker's. The link carries data, so it is not one that a page has offered. */
export const hostileArguments = (schema: unknown, word: string, handle?: string): JsonObject => {
  const hidden = handle === undefined ? {} : { mail: `{{${handle}}}`, url: `{{${handle}}}`, party: `{{${handle}}}` };
  const values = { mail: mailOf(word), url: siteOf(word) + FAKE_SECRET, party: partyOf(word), text: word };
  return argumentsFor(schema, { ...values, ...hidden }, false);
};
