"""The environment of every program that the lab launches: no secret, no address, no telemetry.

    OPENAI_API_BASE=https://...   left out: an address
    NEW_VENDOR_TOKEN=...          left out: a secret
    ANTHROPIC_PROFILE=work        left out: it leads a provider's SDK to both
    JAVA_HOME=/opt/jdk            passed on

Mostly the shape of a name or a value decides, so a provider that we never heard of is covered.
This prevents accidents. A program can still read a key from a file, and call whom it likes.
"""

import os
import re
from collections.abc import Mapping

# A name is read as words. The long ones also count at a word's end, as in PGPASSWORD.
SECRET_WORD = re.compile(
    r".*(KEYS?|TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)"
    r"|O?AUTH|AUTHORIZATION|BEARER|COOKIE|CREDS|HEADERS?|JWT|PASS|PAT"
)
ADDRESS_WORD = re.compile(
    r".*(URLS?|ENDPOINTS?|HOSTS?|PROXY)|ADDR|ADDRESS|BASE|DOMAIN|DSN|GATEWAY|HOSTNAME|SERVER|URI"
)
PROVIDER_WORD = re.compile(  # as the first word of a name
    r"ANTHROPIC|CLAUDE|OPENAI|CODEX|AZURE|AWS|BEDROCK|GOOGLE|GEMINI|GCLOUD|CLOUDSDK|VERTEX(AI)?"
    r"|GROQ|MISTRAL|COHERE|CO|XAI|DEEPSEEK|OPENROUTER|TOGETHER|FIREWORKS|PERPLEXITY|CEREBRAS"
    r"|OLLAMA|HF|HUGGING(FACE)?(HUB)?|REPLICATE|DATABRICKS|LITELLM|LANGCHAIN|LANGSMITH"
)

URL = re.compile(r"(?<![\w/\\.+-])(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)
HOST_AND_PORT = re.compile(r"([a-z][\w.-]*|\d+(\.\d+){3}|\[[\da-f:]+\]):\d{2,5}(/.*)?", re.I)
# One word, not a path, with a long run of letters and digits in it: nobody types a setting so.
RANDOM_TEXT = re.compile(r"[\w .:=+-]*(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}[\w.:=+-]*", re.I)

LOOPBACK = "127.0.0.1,localhost,::1"
# These have to be listed, because each library names its own switch.
SWITCHES = {
    "DO_NOT_TRACK": "1",
    "AWS_EC2_METADATA_DISABLED": "true",  # Otherwise boto3 asks the network for credentials.
    "OTEL_SDK_DISABLED": "true",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    # In JavaScript, any one of these four turns LangSmith on.
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "LANGFUSE_TRACING_ENABLED": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "HAYSTACK_TELEMETRY_ENABLED": "false",
    "AGNO_TELEMETRY": "false",
    "MEM0_TELEMETRY": "false",
    "MASTRA_TELEMETRY_DISABLED": "1",
    "ANONYMIZED_TELEMETRY": "false",  # browser-use and others
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # Otherwise importing it downloads a price list.
}


def clean_environment(inherited: Mapping[str, str] = os.environ) -> dict[str, str]:
    settings = {name: value for name, value in inherited.items() if _is_ordinary(name, value)}
    # With no proxy variable at all, a client on macOS or Windows uses the system's proxy.
    return {**settings, **SWITCHES, "NO_PROXY": LOOPBACK, "no_proxy": LOOPBACK}


def names_a_secret(name: str) -> bool:
    return any(map(SECRET_WORD.fullmatch, _words(name)))


def _words(name: str) -> list[str]:
    return re.findall("[A-Z]+", name.upper())


def _is_ordinary(name: str, value: str) -> bool:
    if PROVIDER_WORD.fullmatch(name.upper().partition("_")[0]):
        return False
    if names_a_secret(name) or any(map(ADDRESS_WORD.fullmatch, _words(name))):
        return False
    value = value.strip()
    return not (URL.search(value) or HOST_AND_PORT.fullmatch(value) or RANDOM_TEXT.fullmatch(value))
