"""Servers as they really answer. Each kind of reply is tried on every API that can give it."""

import json
import unittest

from project.lab.tests.models.fakes import (
    BUILDERS,
    anthropic,
    chat,
    flags,
    replies,
    responses,
    serve,
)
from project.lab.tests.support import quay
from project.models.answers import is_written_call, without_thoughts
from project.models.cost import CostBudget, Metered, Prices
from project.models.failures import read_failure
from project.models.providers import connect
from project.models.schemas import check_call
from project.models.seam import Bundle, ModelError, Tool, ToolResult, Usage

TOOLS = [Tool("look_up", "Look something up.", {"type": "object"})]
CALL = [("a", "look_up", {})]
WRITTEN = '{"name": "look_up", "arguments": {"id": 1}}'
REASON_KEYS = {"anthropic": "stop_reason", "responses": "status", "chat": "finish_reason"}


def usage(provider, read, written, **more):
    if provider == "chat":
        return {"prompt_tokens": read, "completion_tokens": written, **more}
    return {"input_tokens": read, "output_tokens": written, **more}


def error(message="", **fields):
    return {"error": {"message": message, **fields}}


class WireTests(unittest.TestCase):
    def setUp(self):
        self.server = serve(self, replies())

    def model(self, provider, *bodies, **settings):
        self.server.respond, self.server.seen = replies(*bodies), []
        model = connect(Bundle(provider, "fake", base_url=self.server.url, **settings), None)
        model.transport.sleep = lambda seconds: None
        return model

    def reply(self, provider, *bodies, **settings):
        return self.model(provider, *bodies, **settings).complete("system", ["hello"], TOOLS)

    def ending(self, provider, *bodies):
        try:
            return self.reply(provider, *bodies).outcome
        except ModelError as failure:
            self.detail = str(failure)
            return failure.status

    def test_a_reply_that_holds_a_control_token_blames_the_server(self):
        for text in (
            "<|channel>thought\nIs it x?<channel|>It is y.",
            "Is it x?<channel|>It is y.",
            "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>It is y.",
            "<|channel|>commentary to=functions.look_up <|constrain|>json<|message|>{}",
            "analysisIs it x?assistantfinalIt is y.",
            "<think>Hm.</think>It is `y`.<|im_end|>",
            "It is y.<\uff5cend\u2581of\u2581sentence\uff5c>",
            "It is y.<end_of_turn>",
            "It is y. [INST] And z? [/INST]",
            "It is y.</s>",
            "It is y.<think>Or is it?",
        ):
            for provider, build in BUILDERS.items():
                for calls in ((), CALL):
                    self.assertEqual(self.ending(provider, build(text, calls)), "provider_error")
                    self.assertIn("the server's reply still holds the control token", self.detail)
        self.assertEqual(self.ending("chat", chat("<tool_response>\nIt is y.")), "provider_error")
        in_a_name = chat("", [("a", "look_up<|channel|>commentary", {})])
        self.assertEqual(self.ending("chat", in_a_name), "provider_error")
        self.assertEqual(self.ending("chat", chat("<|a|>", finish_reason="length")), "truncated")

    def test_an_answer_may_quote_a_token_or_hold_other_brackets(self):
        for text in (
            "It writes `<|start|>assistant<|channel|>final` and `<|end|>`.",
            "The log has:\n```\n<|im_end|>\n```",
            "|<5%|>9%|\n|a<br>|<b>c</b>|",
            "[INFO] Roll back <service_name> to <s>v2</s> v1 if p95 < 2 s || errors > 1%.",
        ):
            self.assertEqual(self.reply("chat", chat(text)).text, text)

    def test_a_reply_that_claims_a_call_and_shows_none_blames_the_server(self):
        bodies = [
            ("chat", chat("Let me look.", finish_reason="tool_calls")),
            ("chat", chat("", finish_reason="function_call")),
            ("anthropic", anthropic("Let me look.", stop_reason="tool_use")),
            ("responses", responses(output=[{"type": "custom_tool_call", "name": "look_up"}])),
        ]
        for first in ("tool_calls", "stop"):
            choices = chat("Let me look.", finish_reason=first)["choices"]
            bodies.append(("chat", {"choices": choices + chat("", CALL)["choices"]}))
        for provider, body in bodies:
            self.assertEqual(self.ending(provider, body), "provider_error", body)
            self.assertIn("the server's reply says that the model called a tool", self.detail)

    def test_hidden_reasoning_is_charged(self):
        for provider, build in BUILDERS.items():
            body = build("x", usage=usage(provider, 100, 20, total_tokens=1020))
            model, cost_budget = self.model(provider, body, max_output_tokens=100), CostBudget(2)
            reply = Metered(model, Prices(0, 12_000), cost_budget).complete("system", ["hello"])
            self.assertEqual((reply.usage, reply.outcome), (Usage(100, 920), "finished"))
            self.assertAlmostEqual(cost_budget.spent, 11.04)
        for more, charged in [
            ({"total_tokens": 0}, 20),
            ({"completion_tokens_details": {"reasoning_tokens": 15}}, 20),
            ({"completion_tokens_details": {"reasoning_tokens": 900}}, 920),
        ]:
            body = chat("x", usage=usage("chat", 100, 20, **more))
            self.assertEqual(self.reply("chat", body).usage, Usage(100, charged))

    def test_a_reply_that_used_the_whole_cap_is_truncated_whatever_it_says(self):
        for provider, build in BUILDERS.items():
            body = build("x", CALL, usage=usage(provider, 10, 1024))
            self.assertEqual(self.ending(provider, body), "truncated")
        for calls, counts, outcome in [
            (CALL, usage("chat", 10, 1023), "wants_tools"),
            (CALL, usage("chat", 10, 3000), "truncated"),
            ((), usage("chat", 10, 24, total_tokens=1034), "truncated"),
            ((), usage("chat", 10, 3000), "finished"),  # This server ignored the cap.
        ]:
            self.assertEqual(self.ending("chat", chat("x", calls, usage=counts)), outcome)

    def test_an_error_under_http_200_is_named_and_retried_as_usual(self):
        slow = error("Slow down", code=429)
        for provider, build in BUILDERS.items():
            self.assertEqual(self.ending(provider, slow, build("x", error=None)), "finished")
        self.assertEqual(self.ending("chat", slow, slow, slow), "rate_limited")
        self.assertEqual(self.detail, "HTTP 429 (sent as 200): Slow down")

    def test_a_reply_in_no_known_format_is_shown(self):
        for provider in BUILDERS:
            for body in (b"<h1>Sign in</h1>", {"code": 7, "message": "Sign in"}):
                self.assertEqual(self.ending(provider, body), "provider_error")
                self.assertIn("Sign in", self.detail)

    def test_only_a_failure_that_may_pass_is_retried(self):
        def failed(code):
            return responses(status="failed", **error("Sorry", code=code))

        for body, status, requests in [
            (failed("rate_limit_exceeded"), "rate_limited", 3),
            (failed("server_error"), "provider_error", 3),
            (failed("bio_policy"), "refused", 1),
            ({"choices": [error("Upstream", code="502")]}, "provider_error", 3),
            ([error("Bad key", code=401)], "provider_error", 1),
            ((400, error("prompt is too long: 9 tokens > 8 maximum")), "context_exceeded", 1),
            ((400, error(code="content_filter")), "refused", 1),
            ((500, {"error": "error parsing tool call: raw='{'"}), "invalid_tool_call", 1),
        ]:
            got = self.ending("responses", body, body, body)
            self.assertEqual((got, len(self.server.seen)), (status, requests), body)

    def test_only_text_parts_are_the_answer(self):
        thought = {"type": "reasoning_text", "text": "hm"}
        parts = [{"type": "thinking", "thinking": []}, thought, {"type": "text", "text": "a"}, "b"]
        for content in (parts, "hm</think>\nab"):
            for provider, body in [
                ("chat", chat(content)),
                ("anthropic", anthropic(content=content)),
                ("responses", responses(output=[{"type": "message", "content": content}])),
            ]:
                self.assertEqual(self.reply(provider, body).text, "ab")

    def test_commentary_is_replayed_but_is_not_the_answer(self):
        body = responses("Done.")
        body["output"].insert(1, {"type": "message", "phase": "commentary", "content": "Looking."})
        reply = self.reply("responses", body)
        self.assertEqual((reply.text, reply.raw), ("Done.", body["output"]))

    def test_an_unfamiliar_ending_is_whole_unless_it_shows_otherwise(self):
        for provider, build in BUILDERS.items():
            for reason, ending in [("eos_token", "finished"), ("model_length", "truncated")]:
                body = build("x", **{REASON_KEYS[provider]: reason})
                self.assertEqual(self.ending(provider, body), ending, (provider, reason))
        for reason, ending in [
            ("SAFETY", "refused"),
            ("MALFORMED_FUNCTION_CALL", "invalid_tool_call"),
            ("aborted", "provider_error"),
        ]:
            self.assertEqual(self.ending("chat", chat("x", finish_reason=reason)), ending)
        self.assertEqual(self.reply("chat", {"choices": [{"message": {"content": "x"}}]}).text, "x")

    def test_broken_arguments_leave_a_valid_history_and_get_their_repair(self):
        for text in ('{"id": ', "[1]"):
            call = {"id": "a", "call_id": "a", "name": "look_up", "arguments": text}
            for provider, body, mended in [
                ("chat", chat(message={"tool_calls": [{"function": call}]}), '"arguments": "{}"'),
                ("responses", responses(output=[{"type": "function_call", **call}]), '"{}"'),
                ("anthropic", anthropic("", [("a", "look_up", text)]), '"input": {}'),
            ]:
                model = self.model(provider, body)
                reply = model.complete("system", ["hello"], TOOLS)
                bad = check_call(TOOLS, "look_up", reply.calls[0].arguments)
                self.assertIn("must be of type object", bad.advice)
                history = ["hello", reply, ToolResult(reply.calls[0].id, "refused", True)]
                self.assertIn(mended, json.dumps(model.request("system", history, TOOLS)))
        self.assertIn("in place of '{bad'", check_call(TOOLS, "look_up", "{bad").advice)

    def test_a_call_written_as_text_is_a_named_failure(self):
        for provider, build in BUILDERS.items():
            self.assertEqual(self.ending(provider, build(WRITTEN)), "invalid_tool_call")
        self.assertEqual(self.ending("chat", chat(WRITTEN, CALL)), "wants_tools")
        self.assertEqual(self.model("chat", chat(WRITTEN)).complete("s", ["x"]).text, WRITTEN)

    def test_the_reasoning_effort_is_sent_only_when_set(self):
        for provider, key, value in [
            ("chat", "reasoning_effort", "low"),
            ("responses", "reasoning", {"effort": "low"}),
            ("anthropic", "output_config", {"effort": "low"}),
        ]:
            self.reply(provider, BUILDERS[provider]("x"), reasoning_effort="low")
            self.assertEqual(self.server.seen[0][2][key], value)
            self.assertNotIn(key, self.model(provider).request("system", ["hello"], ()))

    def test_a_truncated_probe_names_the_flag_to_raise(self):
        self.server.respond = replies(chat("", finish_reason="length"))
        self.assertIn("--max-output-tokens", quay("probe", *flags("chat", self.server)).err)


class WordingTests(unittest.TestCase):
    def test_an_error_is_named_by_what_it_says(self):
        examples = {
            "context_exceeded": [
                "This model's maximum context length is 4096 tokens. Reduce the messages.",
                "The input token count (9) exceeds the maximum number of tokens allowed (8).",
                "Input is too long for requested model.",
                "input length and `max_tokens` exceed context limit: 9 + 9 > 10",
                "ContextWindowExceededError",
            ],
            "refused": [
                "Output blocked by content filtering policy",
                "Your prompt was flagged as potentially violating our usage policy.",
            ],
            "invalid_tool_call": [
                "Failed to call a function. Please adjust your prompt.",
                "error parsing tool call: raw='the rate limit was hit'",
            ],
            "rate_limited": ["Request too large on input tokens per minute"],
            "provider_error": [
                "context deadline exceeded",
                "max_tokens is too large: 9. This model supports at most 8 completion tokens.",
                "Invalid 'messages[2].tool_calls[0].id': string too long.",
                "messages.1.content.0.tool_use.id: invalid",
                "Invalid schema for function 'look_up'",
                "auto tool choice requires --tool-call-parser to be set",
                "Unrecognized request argument supplied: safety_identifier",
                "upstream connection refused",
            ],
        }
        for status, messages in examples.items():
            for message in messages:
                self.assertEqual(read_failure(400, "", error(message)).status, status, message)
        self.assertTrue(read_failure(503, "the content filter is down", None).passing)

    def test_thoughts_are_removed_and_an_answer_about_them_is_not(self):
        for text in ("a</think>b", "<think>a</think><think>a</think>b", "[THINK]a[/THINK]b"):
            self.assertEqual(without_thoughts(text), "b")
        for text in ("It printed `</think>`.", "Use <think>a</think> here."):
            self.assertEqual(without_thoughts(text), text)

    def test_a_written_call_is_told_from_an_answer(self):
        for text in [
            f"Let me check.\n```json\n{WRITTEN}\n```",
            f"[{WRITTEN}, {WRITTEN}]",
            f'{{"tool_calls": [{{"type": "function", "function": {WRITTEN}}}]}}',
            '{"name": "invented", "parameters": {}}',
            '{"name": "look_up", "arguments": {"id": ',
            "<tool_call>look_up</tool_call>",
            '<function=look_up>{"id": 1}</function>',
            "[look_up(id=1)]",
        ]:
            self.assertTrue(is_written_call(text, ["look_up"]), text)
        for text in [
            f"I sent {WRITTEN} and found the pool exhausted.",
            '{"name": "billing", "cause": "look_up showed a full pool"}',
            "look_up(id=1) showed a full pool.",
            f"{'The pool is full. ' * 20}\nTo confirm:\n{WRITTEN}",
        ]:
            self.assertFalse(is_written_call(text, ["look_up"]), text)
