"""The refund agent on LangGraph, with a checkpointer, a thread a job and synchronous durability.

Needs the packages langchain, langchain-openai and langgraph-checkpoint-sqlite.

LangGraph's documentation warns that unfinished work runs again, and asks for an idempotency key.
The tool call's ID is checkpointed, so it survives a crash. But two copies each get their own.
"""

from job import FIXED, PROMPT, STATE, TICKET, URL, send_refund
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver


@tool(return_direct=True)
def refund(amount: int, runtime: ToolRuntime) -> str:
    """Refund this many pence to the customer."""
    key = TICKET if FIXED else runtime.tool_call_id  # The fix: the key names the job.
    return send_refund(amount, key)


model = ChatOpenAI(model="scripted", base_url=URL, api_key="unused", use_responses_api=True)
config = {"configurable": {"thread_id": TICKET}}

with SqliteSaver.from_conn_string(str(STATE / "checkpoints.db")) as checkpointer:
    agent = create_agent(model, [refund], checkpointer=checkpointer)
    # None carries on from the last checkpoint, and runs nothing if the thread has ended.
    has_begun = bool(agent.get_state(config).values)
    start = None if has_begun else {"messages": [{"role": "user", "content": PROMPT}]}
    print(agent.invoke(start, config, durability="sync")["messages"][-1].text)
