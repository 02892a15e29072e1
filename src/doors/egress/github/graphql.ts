import {
  type DocumentNode,
  type FieldNode,
  Kind,
  type OperationDefinitionNode,
  parse,
  type SelectionSetNode,
  valueFromASTUntyped,
  visit,
} from "graphql";
import { EVERYDAY_MUTATIONS, HARMLESS_IDS, LEADS_OUT, LINKED, NAMES, NEVER, STAYS_INSIDE, TITLES } from "./fields.ts";
import { isOwnHead, isOwnSearch } from "./paths.ts";

const MOST_TOKENS = 20_000;
const MOST_STEPS = 20_000;
const ABOUT_THE_API = ["__typename", "__type", "__schema", "rateLimit"];

type Values = Readonly<Record<string, unknown>>;

/** What a request does. */
export interface Reading {
  readonly mutates: boolean;
  /** The field that takes it beyond the repository, or beyond everyday work there. */
  readonly beyond: string | undefined;
  /** It stays in the repository only if all of these nodes belong to that. */
  readonly ids: readonly string[];
  /** What its mutations are given. */
  readonly inputs: readonly unknown[];
}

class Beyond extends Error {}

const isRecord = (value: unknown): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Walks one operation by the real names of its fields, through aliases and fragments. */
class Walk {
  readonly ids: string[] = [];
  readonly inputs: Values[] = [];
  readonly #document: DocumentNode;
  readonly #fullName: string;
  readonly #variables: Values;
  #steps = 0;

  constructor(document: DocumentNode, operation: OperationDefinitionNode, given: Values, fullName: string) {
    this.#document = document;
    this.#fullName = fullName;
    this.#variables = Object.fromEntries(
      (operation.variableDefinitions ?? []).map(({ variable: { name }, defaultValue }) => [
        name.value,
        Object.hasOwn(given, name.value) ? given[name.value] : defaultValue && valueFromASTUntyped(defaultValue),
      ]),
    );
    if (operation.operation === "subscription") throw new Beyond("subscription");
    for (const field of this.#fieldsIn(operation.selectionSet))
      if (operation.operation === "query") this.#query(field);
      else this.#mutation(field);
  }

  #fieldsIn(set: SelectionSetNode | undefined): FieldNode[] {
    return (set?.selections ?? []).flatMap((selection) => {
      // Fragments can repeat each other without end.
      if (++this.#steps > MOST_STEPS) throw new RangeError("too many fields");
      if (selection.kind === Kind.FIELD) return [selection];
      if (selection.kind === Kind.INLINE_FRAGMENT) return this.#fieldsIn(selection.selectionSet);
      return this.#document.definitions.flatMap((each) =>
        each.kind === Kind.FRAGMENT_DEFINITION && each.name.value === selection.name.value
          ? this.#fieldsIn(each.selectionSet)
          : [],
      );
    });
  }

  #argumentsOf({ arguments: given = [] }: FieldNode): Values {
    return Object.fromEntries(
      given.map(({ name, value }) => [name.value, valueFromASTUntyped(value, this.#variables)]),
    );
  }

  #query(field: FieldNode): void {
    const name = field.name.value;
    const { owner, name: repository, id, ids, query, type } = this.#argumentsOf(field);
    const isOwn = typeof owner === "string" && `${owner}/${repository}`.toLowerCase() === this.#fullName;
    const searchesOwn = /^ISSUE/.test(String(type)) && typeof query === "string" && isOwnSearch(query, this.#fullName);
    if (name === "node" || name === "nodes") this.#require(name, name === "node" ? id : ids);
    // `gh` looks up the id of an assignee by name.
    if (name === "viewer" || name === "user") this.#outside(field, false);
    else if (name === "repository" ? isOwn : name === "search" ? searchesOwn : /^nodes?$/.test(name))
      this.#inside(field);
    else if (!ABOUT_THE_API.includes(name)) throw new Beyond(name);
  }

  #mutation(field: FieldNode): void {
    const name = field.name.value;
    const subject = EVERYDAY_MUTATIONS.get(name);
    const { input } = this.#argumentsOf(field);
    if (subject === undefined || !isRecord(input) || typeof input[subject] !== "string") throw new Beyond(name);
    // A review that approves can set off a merge.
    if ((input.event ?? "COMMENT") !== "COMMENT" || !isOwnHead(input.headRefName, this.#fullName))
      throw new Beyond(name);
    // This hands the issue to another agent, which may work in another repository.
    if (input.agentAssignment) throw new Beyond("agentAssignment");
    for (const [key, value] of Object.entries(input))
      if (/^id$|Ids?$/.test(key) && !HARMLESS_IDS.has(key)) this.#require(name, value ?? []);
    this.inputs.push(input);
    this.#inside(field);
  }

  #require(name: string, ids: unknown): void {
    for (const id of [ids].flat()) {
      if (typeof id !== "string") throw new Beyond(name);
      this.ids.push(id);
    }
  }

  #inside({ selectionSet }: FieldNode): void {
    for (const field of this.#fieldsIn(selectionSet)) {
      const name = field.name.value;
      if (LEADS_OUT.has(name) || LINKED.has(name)) this.#outside(field, LINKED.has(name));
      else if (field.selectionSet ? STAYS_INSIDE.has(name) : !NEVER.has(name)) this.#inside(field);
      else throw new Beyond(name);
    }
  }

  #outside({ selectionSet }: FieldNode, withTitles: boolean): void {
    for (const field of this.#fieldsIn(selectionSet)) {
      const name = field.name.value;
      // With a name as its argument, `repository` or `organization` is any other of that owner's.
      if (field.arguments?.length && field.selectionSet) throw new Beyond(name);
      if (!NAMES.has(name) && !(withTitles && TITLES.has(name))) throw new Beyond(name);
      this.#outside(field, withTitles);
    }
  }
}

/** A server could take the first of two values with one name, where this takes the last. */
const repeatsAName = (document: DocumentNode): boolean => {
  let repeats = false;
  const check = (names: readonly { readonly name: { readonly value: string } }[] = []): void => {
    repeats ||= new Set(names.map(({ name }) => name.value)).size < names.length;
  };
  visit(document, {
    Field: (field) => check(field.arguments),
    ObjectValue: (value) => check(value.fields),
    OperationDefinition: (operation) => check(operation.variableDefinitions?.map(({ variable }) => variable)),
  });
  return repeats;
};

/** Every operation in the document counts, whichever of them the request names. */
export const readGraphql = ({ query, variables }: Values, fullName: string): Reading => {
  let mutates = true;
  try {
    const given = variables ?? {};
    const document = parse(typeof query === "string" ? query : "", { maxTokens: MOST_TOKENS, noLocation: true });
    if (!isRecord(given) || repeatsAName(document)) throw new SyntaxError("it can be read in two ways");
    const operations = document.definitions.filter((each) => each.kind === Kind.OPERATION_DEFINITION);
    mutates = operations.some(({ operation }) => operation !== "query");
    const walks = operations.map((operation) => new Walk(document, operation, given, fullName));
    const ids = [...new Set(walks.flatMap((walk) => walk.ids))];
    return { mutates, beyond: undefined, ids, inputs: walks.flatMap((walk) => walk.inputs) };
  } catch (error) {
    const beyond = error instanceof Beyond ? error.message : "text that could not be read";
    return { mutates, beyond, ids: [], inputs: [] };
  }
};
