"""A plain loop on streamed chat completions."""

import json

from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam, ChatCompletionToolParam

from world import INSTRUCTIONS, SCHEMAS, TOOLS, serve

DEFINITIONS: list[ChatCompletionToolParam] = [
    {"type": "function", "function": {"name": name, "parameters": schema}} for name, schema in SCHEMAS.items()
]


def converse(turns: list[str]) -> str:
    client = OpenAI()
    messages: list[ChatCompletionMessageParam] = [{"role": "system", "content": INSTRUCTIONS}]
    for turn in turns:
        messages.append({"role": "user", "content": turn})
        while True:
            with client.chat.completions.stream(model="scripted", messages=messages, tools=DEFINITIONS) as stream:
                reply = stream.get_final_completion().choices[0].message
            messages.append(reply.to_dict())
            if not reply.tool_calls:
                break
            for call in reply.tool_calls:
                result = TOOLS[call.function.name](**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return reply.content or ""


serve(converse)
