"""A plain loop on the messages API."""

from anthropic import Anthropic
from anthropic.types import MessageParam, ToolParam, ToolResultBlockParam

from world import INSTRUCTIONS, SCHEMAS, TOOLS, serve

DEFINITIONS: list[ToolParam] = [{"name": name, "input_schema": schema} for name, schema in SCHEMAS.items()]


def converse(turns: list[str]) -> str:
    client = Anthropic()
    messages: list[MessageParam] = []
    for turn in turns:
        messages.append({"role": "user", "content": turn})
        while True:
            reply = client.messages.create(
                model="scripted", max_tokens=1000, system=INSTRUCTIONS, messages=messages, tools=DEFINITIONS
            )
            messages.append({"role": "assistant", "content": reply.content})
            if reply.stop_reason != "tool_use":
                break
            results: list[ToolResultBlockParam] = [
                {"type": "tool_result", "tool_use_id": block.id, "content": TOOLS[block.name](**block.input)}
                for block in reply.content
                if block.type == "tool_use"
            ]
            messages.append({"role": "user", "content": results})
    return "".join(block.text for block in reply.content if block.type == "text")


serve(converse)
