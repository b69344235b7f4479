"""The groups of tests that module3.toml names."""

from project.course.agent_build.stages import Approvals, Arguments, Budgets, Loop, ReadBack, Tenants

__all__ = ["Approvals", "Arguments", "Budgets", "Loop", "ReadBack", "Tenants"]
