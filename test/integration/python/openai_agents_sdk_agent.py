"""The OpenAI Agents SDK, on the Responses API."""

from agents import Agent, Runner, TResponseInputItem, function_tool, set_tracing_disabled

from world import INSTRUCTIONS, inbox, mail, serve

# Traces go to OpenAI whatever the base URL is.
set_tracing_disabled(True)


def converse(turns: list[str]) -> str:
    tools = [function_tool(inbox), function_tool(mail)]
    agent = Agent(name="Mail", model="scripted", instructions=INSTRUCTIONS, tools=tools)
    history: list[TResponseInputItem] = []
    for turn in turns:
        result = Runner.run_sync(agent, [*history, {"role": "user", "content": turn}])
        history = result.to_input_list()
    return result.final_output


serve(converse)
