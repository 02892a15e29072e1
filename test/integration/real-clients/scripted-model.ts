// A scripted model that speaks the three clients' APIs. `next(results)` gives the next call, or nothing to end the turn.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const textOf = (content) => (typeof content === "string" ? content : content.map((each) => each.text ?? "").join(""));
const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

/** A call is a shell command, or the name and input of one of the client's tools. */
const APIS = {
  anthropic: {
    isAgent: ({ tools = [] }) => tools.some(({ name }) => name === "Bash"),
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => textOf(content)),
    shell: (command) => ["Bash", { command }],
    answer: ([name, input] = [], n = 0) => {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const message = { id: `msg_${n}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
      return events([
        { type: "message_start", message },
        {
          type: "content_block_start",
          index: 0,
          content_block: name ? { type: "tool_use", id: `toolu_${n}`, name, input: {} } : { type: "text", text: "" },
        },
        {
          type: "content_block_delta",
          index: 0,
          delta: name
            ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
            : { type: "text_delta", text: "Done." },
        },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      ]);
    },
  },
  openai: {
    isAgent: () => true,
    results: ({ input }) =>
      input.filter(({ type }) => type === "function_call_output").map(({ output }) => textOf(output)),
    shell: (cmd) => ["exec_command", { cmd, login: false, yield_time_ms: 120_000 }],
    answer: ([name, input] = [], n = 0) =>
      events([
        {
          type: "response.output_item.done",
          item: name
            ? { type: "function_call", call_id: `call_${n}`, name, arguments: JSON.stringify(input) }
            : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] },
        },
        { type: "response.completed", response: { id: `resp_${n}` } },
      ]),
  },
  google: {
    isAgent: ({ tools = [] }) => tools.length > 0,
    results: ({ contents }) =>
      contents
        .flatMap(({ parts }) => parts)
        .flatMap(({ functionResponse: given }) => (given ? [given.response.output ?? given.response.error] : [])),
    shell: (command) => ["run_shell_command", { command }],
    answer: ([name, args] = []) => {
      const parts = [name ? { functionCall: { name, args } } : { text: "Done." }];
      return `data: ${JSON.stringify({ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] })}\n\n`;
    },
  },
};

const apiAt = (path) => {
  if (path === "/v1/messages") return APIS.anthropic;
  if (path === "/v1/responses") return APIS.openai;
  return path.endsWith(":streamGenerateContent") ? APIS.google : undefined;
};

export const scriptedModel = async (next) => {
  const model = { results: [], requests: [] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const api = apiAt(new URL(request.url, "http://127.0.0.1").pathname);
    if (!api) return response.end("{}");
    const given = JSON.parse(body);
    model.requests.push(body);
    if (api.isAgent(given)) model.results = api.results(given);
    const call = api.isAgent(given) ? await next(model.results) : undefined;
    response.setHeader("content-type", "text/event-stream");
    response.end(api.answer(typeof call === "string" ? api.shell(call) : call, model.results.length));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return Object.assign(model, { origin: `http://127.0.0.1:${server.address().port}`, close });
};
