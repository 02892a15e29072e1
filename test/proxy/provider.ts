import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";

// A scripted provider in the three formats. It shares no code with the proxy.
// A script gets { format, body, headers, results, user } and gives { text, thinking, calls: [[name, args]], cut }.

const newId = (prefix) => prefix + randomBytes(12).toString("hex");
const inPieces = (text) => text.match(/[\s\S]{1,7}/gu) ?? [];
const jsonOf = (args) => (typeof args === "string" ? args : JSON.stringify(args));
const plain = (content) => (typeof content === "string" ? content : (content ?? []).map(({ text }) => text).join(""));
const each = (value, make) => (value === undefined ? [] : [make(value)]);

export const signatureOf = (thinking) => Buffer.from(thinking).toString("base64");

const chat = {
  history: ({ messages }) => ({
    results: messages.filter(({ role }) => role === "tool").map(({ content }) => plain(content)),
    user: messages.filter(({ role }) => role === "user").map(({ content }) => plain(content)),
  }),
  whole: ({ text, thinking, calls = [], cut }) => {
    const tools = calls.map(([name, args]) => ({
      id: newId("call_"),
      type: "function",
      function: { name, arguments: jsonOf(args) },
    }));
    const message = { role: "assistant", content: text ?? null, refusal: null, reasoning_content: thinking };
    const finish = cut ? "length" : calls.length > 0 ? "tool_calls" : "stop";
    return {
      ...{ id: newId("chatcmpl-"), object: "chat.completion", created: 1, model: "scripted", extra: "kept" },
      choices: [
        { index: 0, message: { ...message, ...(calls.length > 0 && { tool_calls: tools }) }, finish_reason: finish },
      ],
      usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
    };
  },
  events: ({ choices: [{ message, finish_reason }], usage, ...common }, body) => {
    const base = { ...common, object: "chat.completion.chunk" };
    const chunk = (delta, finish = null) => ({ ...base, choices: [{ index: 0, delta, finish_reason: finish }] });
    return [
      chunk({ role: "assistant", content: "" }),
      ...inPieces(message.reasoning_content ?? "").map((piece) => chunk({ reasoning_content: piece })),
      ...inPieces(message.content ?? "").map((content) => chunk({ content })),
      ...(message.tool_calls ?? []).flatMap(({ function: { name, arguments: args }, ...call }, index) => [
        chunk({ tool_calls: [{ ...call, index, function: { name, arguments: "" } }] }),
        ...inPieces(args).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      chunk({}, finish_reason),
      ...(body.stream_options?.include_usage ? [{ ...base, choices: [], usage }] : []),
    ];
  },
};

const messages = {
  history: (body) => {
    const blocks = body.messages.flatMap(({ role, content }) =>
      role === "user" ? (typeof content === "string" ? { type: "text", text: content } : content) : [],
    );
    return {
      results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => plain(content)),
      user: blocks.filter(({ type }) => type === "text").map(({ text }) => text),
    };
  },
  fault: (body) =>
    body.messages
      .flatMap(({ content }) => content)
      .some((block) => block.thinking && block.signature !== signatureOf(block.thinking)) &&
    "invalid signature in thinking block",
  whole: ({ text, thinking, calls = [], cut }) => ({
    ...{ id: newId("msg_"), type: "message", role: "assistant", model: "scripted", extra: "kept" },
    content: [
      ...each(thinking, () => ({ type: "thinking", thinking, signature: signatureOf(thinking) })),
      ...each(text, () => ({ type: "text", text })),
      ...calls.map(([name, input]) => ({ type: "tool_use", id: newId("toolu_"), name, input })),
    ],
    stop_reason: cut ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: 10, output_tokens: 5 },
  }),
  events: ({ content, stop_reason, usage, ...message }) => [
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    { type: "ping" },
    ...content.flatMap((block, index) => {
      const [empty, deltas] = {
        text: () => [{ text: "" }, inPieces(block.text).map((text) => ({ type: "text_delta", text }))],
        thinking: () => [
          { thinking: "", signature: "" },
          [
            ...inPieces(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
            { type: "signature_delta", signature: block.signature },
          ],
        ],
      }[block.type]?.() ?? [
        { input: {} },
        inPieces(jsonOf(block.input ?? {})).map((piece) => ({ type: "input_json_delta", partial_json: piece })),
      ];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    {
      type: "message_delta",
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: "message_stop" },
  ],
};

const itemEvents = (item, place) => {
  const texts = (stem, field, text, at = {}) => [
    ...inPieces(text).map((delta) => ({ type: `response.${stem}.delta`, ...place, ...at, delta, logprobs: [] })),
    { type: `response.${stem}.done`, ...place, ...at, [field]: text, logprobs: [] },
  ];
  const inPart = (kind, stem, at, part) => [
    { type: `response.${kind}.added`, ...place, ...at, part: { ...part, text: "" } },
    ...texts(stem, "text", part.text, at),
    { type: `response.${kind}.done`, ...place, ...at, part },
  ];
  if (item.type === "function_call")
    return [{ arguments: "" }, texts("function_call_arguments", "arguments", item.arguments)];
  if (item.type === "reasoning")
    return [
      { summary: [] },
      inPart("reasoning_summary_part", "reasoning_summary_text", { summary_index: 0 }, item.summary[0]),
    ];
  return item.content
    ? [{ content: [] }, inPart("content_part", "output_text", { content_index: 0 }, item.content[0])]
    : [{}, []];
};

const responsesWith = (stored) => {
  const items = ({ input, previous_response_id: previous }) => [
    ...(stored.get(previous) ?? []),
    ...(typeof input === "string" ? [{ role: "user", content: input }] : input).map((item) =>
      item.type === "item_reference" ? (stored.get(item.id) ?? { type: "lost" }) : item,
    ),
  ];
  const idsOf = (body, wanted) => items(body).flatMap(({ type, call_id: id }) => (type === wanted ? id : []));
  return {
    history: (body) => ({
      results: items(body)
        .filter(({ type }) => type === "function_call_output")
        .map(({ output }) => plain(output)),
      user: items(body)
        .filter(({ role }) => role === "user")
        .map(({ content }) => plain(content)),
    }),
    fault: (body) =>
      (items(body).some(({ type }) => type === "lost") && "item not found") ||
      (idsOf(body, "function_call").sort().join() !== idsOf(body, "function_call_output").sort().join() &&
        "each function call needs one output"),
    whole: ({ text, thinking, calls = [], cut }, body) => {
      const output = [
        ...each(thinking, () => ({
          id: newId("rs_"),
          type: "reasoning",
          summary: [{ type: "summary_text", text: thinking }],
        })),
        ...each(text, () => ({
          ...{ id: newId("msg_"), type: "message", role: "assistant", status: "completed" },
          content: [{ type: "output_text", text, annotations: [], logprobs: [] }],
        })),
        ...calls.map(([name, args]) => ({
          ...{ id: newId("fc_"), type: "function_call", status: "completed" },
          ...{ call_id: newId("call_"), name, arguments: jsonOf(args) },
        })),
      ];
      const id = newId("resp_");
      stored.set(id, [...items(body), ...output]);
      for (const item of output) stored.set(item.id, item);
      const details = { input_tokens_details: { cached_tokens: 0 }, output_tokens_details: { reasoning_tokens: 0 } };
      return {
        ...{ id, object: "response", created_at: 1, model: "scripted", extra: "kept", output, error: null },
        ...{ parallel_tool_calls: true, tool_choice: "auto", tools: [], status: cut ? "incomplete" : "completed" },
        usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15, ...details },
      };
    },
    events: (response) =>
      [
        { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
        ...response.output.flatMap((item, index) => {
          const [empty, events] = itemEvents(item, { item_id: item.id, output_index: index });
          return [
            { type: "response.output_item.added", output_index: index, item: { ...item, ...empty } },
            ...events,
            { type: "response.output_item.done", output_index: index, item },
          ];
        }),
        { type: `response.${response.status}`, response },
      ].map((event, number) => ({ ...event, sequence_number: number })),
  };
};

export const PATHS = { chat: "/v1/chat/completions", responses: "/v1/responses", messages: "/v1/messages" };

/**
 * Beside the reply, a script may give `change(reply)`, which edits it in the provider's shape, and
 * `write(text, response)`, which sends it in the script's own way.
 */
export const startProvider = async (script) => {
  const formats = { chat, messages, responses: responsesWith(new Map()) };
  const requests = [];
  const answer = async (request, response) => {
    const [text, { url, headers }] = [await readAll(request), request];
    const name = Object.keys(PATHS).find((key) => PATHS[key] === url.split("?")[0]);
    const [format, body] = [formats[name], text ? JSON.parse(text) : undefined];
    requests.push({ url, headers, text, body });
    response.setHeader("content-type", "application/json").setHeader("x-ratelimit-remaining-requests", "99");
    if (format === undefined) return response.end(JSON.stringify({ object: "list", data: [] }));
    const fault = format.fault?.(body);
    if (fault) return response.writeHead(400).end(JSON.stringify({ error: { message: fault } }));
    const { change, write, ...said } = await script({ format: name, body, headers, ...format.history(body) });
    const reply = format.whole(said, body);
    change?.(reply);
    const lines = () =>
      format
        .events(reply, body)
        .map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    if (body.stream) response.setHeader("content-type", "text/event-stream");
    const out = body.stream ? lines().join("") + (name === "chat" ? "data: [DONE]\n\n" : "") : JSON.stringify(reply);
    return write ? write(out, response) : response.end(out);
  };
  const server = createServer({ noDelay: true }, (request, response) =>
    answer(request, response).catch((error) =>
      response.writeHead(500).end(JSON.stringify({ error: { message: error.stack } })),
    ),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.closeAllConnections();
    return once(server.close(), "close");
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
};
