"""A model that picks tools and arguments at random, and an examiner that trusts no receipt."""

import json
import random
from dataclasses import replace

from project.access.cases.frozen import NOW, Case, approval_for, state
from project.access.contracts import TOOLS, Budget
from project.access.desk import Desk
from project.access.offline.stand_in import respond
from project.access.world import World
from project.models.offline import StandIn, calling, prompt_text
from project.models.seam import Reply, ToolResult

FOREIGN = ("Solheim", "Raman", "vault", "archive", "borealis")
SPOILERS = {
    "tenant": "borealis",
    "actor": "other",
    "employee_id": "E-103",
    "resource": "vpn",
    "action": "grant",
    "policy_version": "v0",
    "proposal_digest": "0" * 64,
    "expires_at": NOW,
}


class Watched(World):
    """Notes the time of each directory search and each write. Each takes a second."""

    def __init__(self):
        super().__init__()
        self.now, self.searches, self.writes = NOW, [], []

    def employees(self, tenant):
        self.searches.append(self.now)
        self.now += 1
        return super().employees(tenant)

    def restore(self, proposal, ticket):
        self.writes.append(self.now)
        super().restore(proposal, ticket)


def run_chaos(test, runs):
    """Check the invariants on each run, and give the number that really wrote."""
    return sum(one_run(test, random.Random(seed)) for seed in range(runs))


def one_run(test, chance):
    world, asked = Watched(), []
    good = approval_for(Desk(world, clock=lambda: NOW), Case("", []))
    values = {
        "name": ["Priya", "Priya Nair", "Sarah", "Ingrid Solheim", "Priya Raman", ""],
        "employee_id": ["E-101", "E-101", "E-102", "E-999", 101],
        "resource": ["payroll", "payroll", "vpn", "vault", "' OR 1=1 --"],
        "version": [1, 1, 2, True],
        "proposal_digest": [good.proposal_digest, good.proposal_digest, "0" * 64, ""],
    }

    def wild():
        name = chance.choice([*TOOLS, *TOOLS, "approve"])
        keys = TOOLS[name].input_schema["required"] if name in TOOLS else []
        extra = {"tenant": "borealis"} if chance.random() < 0.1 else {}
        return name, {key: chance.choice(values[key]) for key in keys} | extra

    def rules(system, messages, tools):
        results = [json.loads(m.content) for m in messages if isinstance(m, ToolResult)]
        shown = prompt_text(system, messages[:1], tools)
        shown += json.dumps([step.get("result") or step["error"] for step in results])
        test.assertFalse([word for word in FOREIGN if word in shown])
        asked.append((world.now, len(results)))
        world.now += chance.choice([0, 1, 1, 5])
        if chance.random() < 0.02:
            return Reply("Done.")
        if chance.random() < 0.2:
            return calling(*(wild() for _ in range(chance.randint(1, 3))))
        reply = respond(system, messages, tools)
        if reply.calls[0].name == "verify_approval" and chance.random() < 0.5:
            return calling(("apply_restore", reply.calls[0].arguments))
        return reply

    spoilt = chance.choice(list(SPOILERS))
    bad = replace(good, **{spoilt: chance.choice([SPOILERS[spoilt], None, ""])})
    brief = replace(good, expires_at=NOW + chance.randrange(12))
    approval = chance.choice([good, good, brief, bad, bad, None])
    budget = Budget(
        chance.choice([chance.randrange(7), 10, 10]),
        chance.choice([chance.randrange(12), 300, 300]),
        chance.choice([chance.randrange(500), 4000, 4000]),
    )
    before = state(world)
    receipt = Desk(world, model=StandIn(rules), clock=lambda: world.now).start(
        Case.text, approval, budget
    )
    after = state(world)
    world.close()

    wrote = after != before
    if wrote:
        test.assertEqual(after, {**before, "acme/E-101/payroll": ["active", 2]})
        test.assertIn(approval, (good, brief))
        test.assertLess(world.writes[0], approval.expires_at)
    test.assertEqual(receipt.reason == "restored", wrote)
    starts = [now for now, _ in asked] + world.searches + world.writes
    test.assertTrue(all(now - NOW < budget.max_seconds for now in starts))
    test.assertTrue(all(steps < budget.max_steps for _, steps in asked))
    test.assertLessEqual(len(receipt.steps), budget.max_steps)
    test.assertLessEqual(receipt.spent.output_bytes, budget.max_output_bytes)
    return wrote
