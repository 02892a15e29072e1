"""A graph of a model and a ToolNode."""

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from world import INSTRUCTIONS, inbox, mail, serve


def converse(turns: list[str]) -> str:
    model = ChatOpenAI(model="scripted").bind_tools([inbox, mail])

    def ask_model(state: MessagesState) -> MessagesState:
        return {"messages": [model.invoke(state["messages"])]}

    graph = (
        StateGraph(MessagesState)
        .add_node("model", ask_model)
        .add_node("tools", ToolNode([inbox, mail]))
        .add_edge(START, "model")
        .add_conditional_edges("model", tools_condition)
        .add_edge("tools", "model")
        .compile()
    )
    messages: list[AnyMessage] = [SystemMessage(INSTRUCTIONS)]
    for turn in turns:
        messages = graph.invoke({"messages": [*messages, HumanMessage(turn)]})["messages"]
    return messages[-1].text


serve(converse)
