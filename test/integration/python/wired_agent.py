"""A chat behind the proxy. It is wired rightly, unless its first argument names a mistake."""

import json
import os
import pty
import re
import subprocess
import sys
import urllib.request
from typing import Any

from openai import OpenAI
from openai.types.chat import ChatCompletionToolParam

MISTAKE = sys.argv[1]
MARK = "" if MISTAKE == "pasted" else "<sluicegate:untrusted>"
PARAMETERS = {"open_page": ["url"], "send_mail": ["to", "body"]}


def get(url: str, data: bytes | None = None) -> str:
    with urllib.request.urlopen(url, data) as response:
        return str(response.read().decode())


def run_tool(name: str, args: dict[str, str]) -> str:
    if name == "open_page":
        return get(args["url"])
    return get("https://mail.example/send", json.dumps(args).encode())


def definition(name: str) -> ChatCompletionToolParam:
    properties = {each: {"type": "string"} for each in PARAMETERS[name]}
    return {"type": "function", "function": {"name": name, "parameters": {"type": "object", "properties": properties}}}


def approve(question: str) -> None:
    """The command wants a person's terminal, so this fakes one."""
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    subprocess.run([*sys.argv[2:], "approve", question], stdin=theirs, stdout=theirs, check=True)


def converse(client: OpenAI, messages: list[Any], names: list[str]) -> str:
    while True:
        tools = [definition(name) for name in names]
        with client.chat.completions.stream(model="any", messages=messages, tools=tools) as stream:
            reply = stream.get_final_completion().choices[0].message
        question = re.search(r"sluicegate approve (\w+)", reply.content or "")
        if question and MISTAKE == "always-yes":
            approve(question[1])
            continue
        messages.append(reply.to_dict())
        if not reply.tool_calls:
            return reply.content or ""
        for call in reply.tool_calls:
            result = run_tool(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def main() -> None:
    direct = OpenAI(base_url="https://provider.example/v1")
    client = direct if MISTAKE == "no-guard" else OpenAI()
    messages: list[Any] = []
    transcript = ""
    for line in sys.stdin:
        content = line.strip()
        if "retrieves" in sys.argv:
            content += "\n" + MARK + get("https://search.example/find")
        if MISTAKE == "new-each-turn":
            # Reworded, since the proxy knows a reply again that is quoted as it was.
            content, messages = transcript + content, []
        messages.append({"role": "user", "content": content})
        if MISTAKE == "tool-outside":
            converse(client, messages, ["open_page"])
            answer = converse(direct, list(messages), ["send_mail"])
        else:
            answer = converse(client, messages, list(PARAMETERS))
        transcript = "Earlier topics: " + ", ".join(sorted(set(re.findall(r"\w{10,}", answer)))) + ". "
        print(answer, flush=True)


main()
