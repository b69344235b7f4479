"""The groups of tests that module3.toml names."""

from project.lab.checker.agent_build.stages.approvals import Approvals
from project.lab.checker.agent_build.stages.arguments import Arguments
from project.lab.checker.agent_build.stages.budgets import Budgets
from project.lab.checker.agent_build.stages.loop import Loop
from project.lab.checker.agent_build.stages.read_back import ReadBack
from project.lab.checker.agent_build.stages.tenants import Tenants

__all__ = ["Approvals", "Arguments", "Budgets", "Loop", "ReadBack", "Tenants"]
