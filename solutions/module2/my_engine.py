"""m2-engine: plan, invoke and recover, with every charge written out."""

from project.engine import Engine, IllegalTransition, draft_for
from project.workflow import Fact, try_lookup


class MyEngine(Engine):
    def plan(self, request_id):
        job = self.job_in("ACTIVE", request_id)
        steps, attempts = job["steps"] + 1, job["attempts"] + 1
        if steps > job["policy"]["max_steps"]:
            return self.transition(job, "STOPPED", reason="step_budget_exhausted")
        action = self._ask_planner(job)
        if action == "lookup" and attempts > job["policy"]["max_attempts"]:
            return self.transition(job, "STOPPED", reason="retry_limit_exhausted")
        if action == "lookup":
            return self.transition(job, "RESERVED", steps=steps, attempts=attempts)
        if action == "draft" and job["fact"] is not None:
            return self.transition(job, "REVIEW", steps=steps, **draft_for(job))
        reason = "planner_stopped" if action == "stop" else "invalid_proposal"
        return self.transition(job, "STOPPED", reason=reason)

    def invoke(self, request_id):
        job = self.job_in("RESERVED", request_id)
        if job["steps"] + 2 > job["policy"]["max_steps"]:
            return self.transition(job, "STOPPED", reason="step_budget_exhausted")
        # Save first. Keep this snapshot, so that a reply which comes too late is refused.
        job = self.transition(job, "IN_FLIGHT", steps=job["steps"] + 1)
        outcome = try_lookup(self.tool, job["request"]["exhibit_id"])
        if isinstance(outcome, Fact):
            fact = {**vars(outcome), "source_version": self.tool.version}
            return self.transition(job, "ACTIVE", steps=job["steps"] + 1, fact=fact)
        if outcome == "temporary_failure":
            return self.transition(job, "ACTIVE", steps=job["steps"] + 1)
        return self.transition(job, "STOPPED", reason=outcome)

    def recover(self, request_id):
        return self.transition(self.job_in("IN_FLIGHT", request_id), "ACTIVE")

    def job_in(self, phase, request_id):
        job = self.store.get(request_id)
        if job["phase"] != phase:
            raise IllegalTransition(f"{request_id} is {job['phase']}, not {phase}")
        return job
