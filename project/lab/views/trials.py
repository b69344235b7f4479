"""Module 5's trial as a page: the failure first, and then each stage."""

from project.lab.faults.judge import StageResult
from project.lab.views.page import tag
from project.lab.views.sequence import judge_page, story_section, verdict_table
from project.lab.views.text import counted


def as_page(
    results: list[StageResult], program: str, commands: dict[str, str], replayed: str | None
) -> bytes:
    run = [result for result in results if result.played]
    failed = [result.name for result in run if result.failures]
    drawn = [(r.name, r.failures[0], "The shortest failure") for r in run if r.failures]
    if not failed:
        longest = max(run[-1].played, key=lambda played: len(played.history))
        drawn = [(run[-1].name, longest, "A schedule that passed")]
    stories = [
        story_section(played, which, f"{stage}/{played.schedule.name}", commands.get(stage))
        for stage, played, which in drawn
    ]
    title = f"Trial of {program}"
    about = tag("p", "The museum and its services are fictional.", class_="soft")
    if replayed:
        verdict = f"{run[0].status.capitalize()}: only one schedule was played, and no stage."
        return judge_page(title, verdict, stories, about)

    rows = [(result.name, result.status, _tally(result)) for result in run]
    stages = [tag("h2", "The stages"), verdict_table(["stage", "verdict", "schedules"], rows)]
    if not_run := ", ".join(result.name for result in results if not result.played):
        advice = ["Add ", tag("code", "--keep-going"), " to run them anyway."]
        stages.append(tag("p", f"These were not run, because a stage failed: {not_run}. ", advice))
    if failed:
        return judge_page(title, f"Failed: {', '.join(failed)}.", stories, stages, about)
    return judge_page(title, f"Passed: {counted(len(run), 'stage')}.", stages, stories, about)


def _tally(result: StageResult) -> str:
    failed, played = len(result.failures), len(result.played)
    tally = f"{failed} failed, {played - failed} passed" if failed else f"all {played} passed"
    return tally + (f" ({result.remark})" if result.remark else "")
