"""The three wire formats and their quirks, against servers on loopback."""

import json
import unittest

from project.lab.tests.models.fakes import (
    BUILDERS,
    KEY,
    anthropic,
    chat,
    flags,
    replies,
    responses,
    serve,
    strict,
)
from project.lab.tests.support import quay
from project.models.providers import connect
from project.models.seam import Bundle, ModelError, ToolResult, Usage

TARGET = {"incident_id": "INC-001"}
CALL = [("a", "get_dependencies", TARGET)]


class AdapterTests(unittest.TestCase):
    def model(self, provider, *bodies, **settings):
        self.server = serve(self, replies(*bodies))
        return connect(Bundle(provider, "fake", base_url=self.server.url, **settings), None)

    def reply(self, provider, body, **settings):
        return self.model(provider, body, **settings).complete("system", ["hello"])

    def test_an_agent_run_satisfies_each_strict_server(self):
        for provider, build in BUILDERS.items():
            two = [*CALL, ("b", "no_such_tool", {})]
            turns = build("Looking.", two), build("", [("c", *CALL[0][1:])]), build("Done.")
            server = serve(self, strict(provider, *turns))
            run = ["incident", "run", "INC-001", "--pattern", "agent", "--json", "--show-wire"]
            ran = quay(*run, *flags(provider, server))
            got = [ran.json[key] for key in ("answer", "model_calls", "tool_calls", "input_tokens")]
            self.assertEqual(got, ["Done.", 3, 3, 30], ran.json["detail"])
            self.assertIn(json.dumps(server.seen[-1][2]), ran.err)
            self.assertIn(json.dumps(turns[-1]), ran.err)
            self.assertNotIn(KEY, ran.out + ran.err)

    def test_the_strict_servers_do_refuse_a_turn_that_was_not_replayed_whole(self):
        for provider, build in BUILDERS.items():
            server = serve(self, strict(provider, build("x", CALL), build("Done.")))
            model = connect(Bundle(provider, "fake", base_url=flags(provider, server)[-1]), None)
            reply = model.complete("system", ["hello"])
            history = ["hello", type(reply)("x", reply.calls), ToolResult("a", "result")]
            self.assertRaisesRegex(ModelError, "HTTP 400", model.complete, "system", history)

    def test_a_cut_or_refused_reply_yields_no_calls(self):
        def incomplete(reason):
            return responses("", CALL, status="incomplete", incomplete_details={"reason": reason})

        refusal = [{"type": "message", "content": [{"type": "refusal", "refusal": "no"}]}]
        for provider, body, outcome in [
            ("anthropic", anthropic("", CALL, stop_reason="max_tokens"), "truncated"),
            ("anthropic", anthropic(stop_reason="max_tokens", content=None), "truncated"),
            ("anthropic", anthropic(stop_reason="model_context_window_exceeded"), "truncated"),
            ("anthropic", anthropic("", CALL, stop_reason="refusal"), "refused"),
            ("responses", incomplete("max_output_tokens"), "truncated"),
            ("responses", incomplete("steered"), "truncated"),
            ("responses", responses("", CALL, usage={"output_tokens": 1024}), "truncated"),
            ("responses", incomplete("content_filter"), "refused"),
            ("responses", responses(output=refusal), "refused"),
            ("chat", chat("", CALL, "length"), "truncated"),
            ("chat", chat("", CALL, usage={"prompt_tokens": 2048}), "truncated"),
            ("chat", chat("", CALL, "content_filter"), "refused"),
            ("chat", chat(message={"refusal": "no"}), "refused"),
        ]:
            reply = self.reply(provider, body, context_window=2048)
            self.assertEqual((reply.outcome, reply.calls), (outcome, ()), body)

    def test_an_unusable_reply_is_an_error(self):
        for provider, body in [
            ("anthropic", anthropic("", CALL, stop_reason="schema_enforcement_failed")),
            ("responses", responses(status="failed")),
            ("responses", responses(status="queued")),
            ("chat", chat(message={"content": 7})),
            ("chat", {"choices": []}),
            ("chat", chat("x", deep=json.loads("[" * 60 + "]" * 60))),
            *((name, odd) for name in BUILDERS for odd in ([], {}, b"<html>", b"[" * 99_999)),
        ]:
            self.assertRaises(ModelError, self.reply, provider, body)

    def test_a_paused_turn_is_no_answer(self):
        model = self.model("anthropic", anthropic("One ", stop_reason="pause_turn"))
        self.assertRaisesRegex(ModelError, "pause_turn", model.complete, "s", ["x"])

    def test_missing_usage_is_unknown(self):
        for provider, build in BUILDERS.items():
            self.assertEqual(self.reply(provider, build("x", usage=None)).usage, Usage(None, None))

    def test_odd_calls_are_mended_for_both_reading_and_replay(self):
        odd = [{"function": {"name": "t", "arguments": a}} for a in ("", None, {"a": 1}, "{bad")]
        reply = self.reply("chat", chat(message={"content": None, "tool_calls": odd}))
        self.assertEqual((reply.outcome, reply.raw["content"]), ("wants_tools", ""))
        self.assertEqual([call.arguments for call in reply.calls], [{}, {}, {"a": 1}, "{bad"])
        replayed = [(c["id"], c["function"]["arguments"]) for c in reply.raw["tool_calls"]]
        texts = ["{}", "{}", '{"a": 1}', "{}"]
        self.assertEqual(replayed, [(c.id, t) for c, t in zip(reply.calls, texts, strict=True)])
        self.assertEqual(len({call.id for call in reply.calls}), 4)
        old = chat(finish_reason="function_call", message={"function_call": {"name": "t"}})
        self.assertEqual(self.reply("chat", old).calls[0].name, "t")

    def test_leading_thoughts_are_not_the_answer(self):
        self.assertEqual(self.reply("chat", chat("<think>a</think>\nb")).text, "b")
        self.assertEqual(self.reply("chat", chat("<think>never closed")).text, "")

    def test_the_caps_name_and_the_temperature_are_settings(self):
        self.reply("chat", chat("x"), cap_field="max_tokens", temperature=0.0)
        self.assertEqual(
            [self.server.seen[0][2][k] for k in ("max_tokens", "temperature")], [1024, 0]
        )

    def test_the_probe_notices_dropped_tools(self):
        self.assertEqual(quay("probe").code, 0)
        ran = quay("probe", *flags("chat", serve(self, replies(chat("Just text.")))))
        self.assertEqual(ran.code, 1)
        self.assertIn("no valid tool call", ran.err)
