"""Turn a bundle into a model. A new provider is an Adapter and one line in ADAPTERS."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from urllib.parse import SplitResult, urlsplit

from project.models.adapter import Adapter
from project.models.anthropic import EFFORTS, Anthropic
from project.models.chat import Chat
from project.models.offline import Rules, StandIn
from project.models.recording import DEFAULT, Replay
from project.models.responses import Responses
from project.models.seam import Bundle, Model
from project.models.transport import Transport, is_loopback

ADAPTERS: dict[str, type[Adapter]] = {"anthropic": Anthropic, "responses": Responses, "chat": Chat}
PROVIDERS = ["offline", *ADAPTERS]
KEY_VARIABLES = {"api.groq.com": "GROQ_API_KEY"}  # Hosts that must not get OpenAI's key.
CAP_FIELDS = ["max_tokens", "max_completion_tokens"]
OLLAMA_PORT = 11434


def connect(
    bundle: Bundle,
    rules: Rules,
    show: Callable[[str], None] = lambda text: None,
    offline: Mapping[str, Callable[[Bundle], Model]] | None = None,
) -> Model:
    """Check the settings and fill in defaults, calling nothing.

    `rules` drive the stand-in, and `offline` makes the lesson's other offline models.
    """
    if recording_of(bundle):
        return _replay(bundle)
    if bundle.max_output_tokens < 1 or bundle.timeout <= 0:
        raise ValueError("the output cap and the timeout must be above 0")
    if not 0 <= (bundle.temperature or 0) <= 2:
        raise ValueError("the temperature must be from 0 to 2")
    if bundle.cap_field not in ("", *CAP_FIELDS):
        raise ValueError(f"the cap's field must be {' or '.join(CAP_FIELDS)}")
    if not re.fullmatch("[a-z]{1,20}", bundle.reasoning_effort or "low"):
        raise ValueError("the reasoning effort must be one word, such as none, low or high")
    rates = {bundle.garble_rate, bundle.drop_rate, bundle.overstate_rate, bundle.miss_rate}
    if str(bundle) != "offline/fallible" and {bundle.seed, *rates} != {None}:
        raise ValueError("a seed and error rates are for --provider offline --model fallible")
    if bundle.stand_in:
        if bundle.reasoning_effort:
            raise ValueError("an offline model has no reasoning effort to set; leave it out")
        makers: dict[str, Callable[[Bundle], Model]] = {
            Bundle.model: partial(StandIn, rules),
            **(offline or {}),
        }
        if bundle.base_url or bundle.model not in makers:
            raise ValueError(
                f"the offline models here are {', '.join(makers)}, recorded; any other model,"
                f" or a base URL, needs a provider: {', '.join(ADAPTERS)}"
            )
        return makers[bundle.model](bundle)
    if bundle.model in ("", Bundle.model):
        raise ValueError(f"the provider {bundle.provider} needs a model's name (--model)")
    adapter = ADAPTERS[bundle.provider]
    if adapter is Anthropic and bundle.temperature is not None:
        raise ValueError(f"{adapter.API} refuses a temperature; leave it out")
    if adapter is Anthropic and (bundle.reasoning_effort or "low") not in EFFORTS:
        raise ValueError(f"{adapter.API} takes a reasoning effort of {', '.join(EFFORTS)}")

    base_url = (bundle.base_url or adapter.BASE_URL).rstrip("/")
    address = _address(base_url)
    if adapter is Chat and not bundle.cap_field:  # Ollama silently ignores the newer name.
        field = "max_tokens" if address.port == OLLAMA_PORT else "max_completion_tokens"
        bundle = replace(bundle, cap_field=field)
    key = _key(address, adapter.KEY_VARIABLE)
    transport = Transport(
        base_url + adapter.PATH, adapter.HEADERS, bundle.timeout, bundle.retries, key, show
    )
    return adapter(replace(bundle, base_url=base_url, api=adapter.API), transport)


def recording_of(bundle: Bundle) -> str:
    """The recording that a bundle asks for, if any."""
    return bundle.recording or (DEFAULT if str(bundle) == "offline/recorded" else "")


def _replay(asked: Bundle) -> Replay:
    replay, plain = Replay(recording_of(asked)), Bundle(recording=asked.recording)
    if asked not in (plain, replace(plain, model="recorded"), replay.bundle):
        raise ValueError(
            f"this recording is of {replay.bundle}, and its settings cannot be changed;"
            " give no other model or settings with it"
        )
    return replay


def _address(base_url: str) -> SplitResult:
    # The URL is recorded as evidence, so it may hold no password and no query.
    address = urlsplit(base_url)
    if not re.fullmatch(r"https?://[!-~]+", base_url) or re.search("[@?#]", base_url):
        raise ValueError("the base URL must look like http://127.0.0.1:11434/v1, with no @, ? or #")
    if not address.hostname or address.port == 0:  # Reading the port also checks it.
        raise ValueError("the base URL names no host")
    return address


def _key(address: SplitResult, variable: str) -> str:
    variable = KEY_VARIABLES.get(address.hostname or "", variable)
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch("[!-~]*", key):
        raise ValueError(f"{variable} holds a space or a character that no key has")
    if not key and address.scheme == "https" and not is_loopback(address.geturl()):
        raise ValueError(f"set {variable} to the key for {address.hostname}")
    return key
