"""Pydantic AI, on chat completions."""

from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessage

from world import INSTRUCTIONS, inbox, mail, serve


def converse(turns: list[str]) -> str:
    agent = Agent("openai-chat:scripted", instructions=INSTRUCTIONS, tools=[inbox, mail])
    history: list[ModelMessage] = []
    for turn in turns:
        result = agent.run_sync(turn, message_history=history)
        history = result.all_messages()
    return result.output


serve(converse)
