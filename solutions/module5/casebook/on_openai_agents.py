"""The refund agent on the OpenAI Agents SDK, with a session a job.

Needs the package openai-agents.

A session remembers the conversation, and does not promise to resume one. For runs that must
outlive a process, the SDK's documentation sends you to an engine such as Temporal or DBOS.
"""

from agents import Agent, OpenAIProvider, RunConfig, Runner, SQLiteSession
from agents.decorators import tool
from agents.tool_context import ToolContext
from job import FIXED, PROMPT, STATE, TICKET, URL, send_refund


# By default a tool's error becomes its result, and a launch that paid nothing would exit 0.
@tool(failure_error_function=None)
def refund(context: ToolContext, amount: int) -> str:
    """Refund this many pence to the customer."""
    key = TICKET if FIXED else context.tool_call_id  # The fix: the key names the job.
    return send_refund(amount, key)


agent = Agent("Refunds", model="scripted", tools=[refund], tool_use_behavior="stop_on_first_tool")
provider = OpenAIProvider(base_url=URL, api_key="unused")
config = RunConfig(model_provider=provider, tracing_disabled=True)
session = SQLiteSession(TICKET, STATE / "sessions.db")

print(Runner.run_sync(agent, PROMPT, session=session, run_config=config).final_output)
