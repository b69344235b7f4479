"""The refund agent on Pydantic AI, with a stored message history a job.

Needs the package pydantic-ai-slim[openai].

A history is stored once a run has ended. For runs that must outlive a process, Pydantic AI's
documentation sends you to an engine such as Temporal or DBOS.
"""

import os

from job import FIXED, PROMPT, STATE, TICKET, URL, send_refund
from pydantic_ai import Agent, ModelMessagesTypeAdapter, RunContext, ToolOutput
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider


def refund(context: RunContext, amount: int) -> str:
    """Refund this many pence to the customer."""
    key = TICKET if FIXED else context.tool_call_id  # The fix: the key names the job.
    return send_refund(amount, key)


model = OpenAIResponsesModel("scripted", provider=OpenAIProvider(base_url=URL, api_key="unused"))
agent = Agent(model, output_type=[ToolOutput(refund, name="refund"), str])

saved = STATE / f"{TICKET}.json"
history = ModelMessagesTypeAdapter.validate_json(saved.read_bytes()) if saved.exists() else []
result = agent.run_sync(PROMPT, message_history=history)

unfinished = STATE / f"{os.getpid()}.tmp"  # A kill must not leave half a history.
unfinished.write_bytes(result.all_messages_json())
unfinished.replace(saved)
print(result.output)
