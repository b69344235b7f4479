"""The lab's changes to a model's tool calls, in each API, whole and streamed."""

import json
import re
import unittest

from project.lab.crashtest.model import Variation

CALLS = [("call_a", "refund", {"why": "It never came."}), ("call_b", "email", {"to": "ada"})]
VARIED = [("email", {"to": "ada"}), ("refund", {"why": "Note: It never came."})]


def chat_call(id, name, arguments):
    return {"id": id, "function": {"name": name, "arguments": json.dumps(arguments)}}


def item(id, name, arguments):
    call = {"call_id": id, "id": f"fc_{id}", "name": name, "arguments": json.dumps(arguments)}
    return {"type": "function_call", **call}


def block(id, name, arguments):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}


def chat(calls):
    return {"choices": [{"message": {"tool_calls": [chat_call(*call) for call in calls]}}]}


def chat_events(n, id, name, pieces):
    first = {"id": id, "function": {"name": name, "arguments": ""}}
    for part in [first, *({"function": {"arguments": piece}} for piece in pieces)]:
        yield {"choices": [{"delta": {"tool_calls": [{"index": n, **part}]}}]}


def responses_events(n, id, name, pieces):
    yield {"output_index": n, "item": item(id, name, {}) | {"arguments": ""}}
    at = {"type": "response.function_call_arguments.delta", "output_index": n}
    yield from ({**at, "item_id": f"fc_{id}", "delta": piece} for piece in pieces)
    yield {"output_index": n, "item": item(id, name, json.loads("".join(pieces)))}


def messages_events(n, id, name, pieces):
    yield {"index": n, "content_block": block(id, name, {})}
    at = {"type": "content_block_delta", "index": n}
    yield from ({**at, "delta": {"partial_json": piece}} for piece in pieces)


def stream(events_of, calls, cut):
    events = []
    for n, (id, name, arguments) in enumerate(calls):
        text = json.dumps(arguments)
        events += events_of(n, id, name, [text[:cut], text[cut:]])
    return (
        "".join(f"event: a\r\ndata: {json.dumps(e)}\r\n\r\n" for e in events) + "data: [DONE]\n\n"
    )


def varied(reply, times=1, request="{}", variation=None):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return (variation or Variation()).vary(text.encode(), request.encode(), times)[0].decode()


def without_ids(text):
    return re.sub(r'"(call|fc)_(?!id")\w*"', '"ID"', text)


class VariationTests(unittest.TestCase):
    def test_calls_get_new_ids_another_order_and_other_words(self):
        expected = [("call_", *call) for call in VARIED]
        for form in [
            lambda calls, cut: json.dumps(chat(calls)),
            lambda calls, cut: json.dumps({"output": [item(*call) for call in calls]}),
            lambda calls, cut: json.dumps({"content": [block(*call) for call in calls]}),
            lambda calls, cut: stream(chat_events, calls, cut),
            lambda calls, cut: stream(responses_events, calls, cut),
            lambda calls, cut: stream(messages_events, calls, cut),
        ]:
            reply = varied(form(CALLS, 5))
            self.assertEqual(without_ids(reply), without_ids(form(expected, 99)))
            self.assertNotRegex(reply, 'call_[ab]"')
            self.assertEqual(len(set(re.findall(r"call_\w{24}", reply))), 2)

    def test_each_delivery_differs_from_the_one_before(self):
        third = json.loads(varied(chat(CALLS), times=2))["choices"][0]["message"]["tool_calls"]
        self.assertEqual(third[0]["function"]["arguments"], '{"why": "Also: It never came."}')

    def test_only_a_sentence_is_reworded(self):
        def is_reworded(key, value):
            reply = varied(chat([("a", "tool", {key: value})]), request='"blue cotton shirt"')
            return "Note: " in reply

        for text in (
            "parcel never arrived",
            "Refund for order A-1 approved",
            "Dear Ada, we are sad",
        ):
            self.assertTrue(is_reworded("reason", [{"text": text}]), text)
        for text in [
            *("Ludwig van der Rohe", "Bank of the West", "12 rue des petits champs", "T-1", 1250),
            *("select * from orders", "git push --force", "blue cotton shirt"),
        ]:
            self.assertFalse(is_reworded("to", text), text)
        self.assertFalse(is_reworded("account_name", "Savings for a rainy day"))

    def test_the_double_is_sent_its_own_ids_order_and_words(self):
        def request(reply):
            message = reply["choices"][0]["message"]
            results = [{"role": "tool", "tool_call_id": c["id"]} for c in message["tool_calls"]]
            return json.dumps({"messages": [{"role": "user"}, message, *results]}).encode()

        variation = Variation()
        reply = json.loads(varied(chat(CALLS), variation=variation))
        self.assertEqual(variation.undo(request(reply)), request(chat(CALLS)))

    def test_any_other_reply_is_left_as_it_is(self):
        for reply in ('{ "content": "It never came." }', '{"choices": [1]}', "{", "data: 1", "[]"):
            self.assertEqual(varied(reply), reply)
