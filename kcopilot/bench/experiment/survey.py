"""Records every neighbour of the fastest kernel, again and again, until none gains."""

from pathlib import Path

from kcopilot.agent.stopping import NEAR_ROOFLINE
from kcopilot.analysis.roofline import share_of_floor
from kcopilot.bench.experiment.table import Node, Recording, Table, file_of
from kcopilot.bench.pool import Card
from kcopilot.bench.suite import Problem
from kcopilot.bench.task_run import digest_of
from kcopilot.core.errors import UserError
from kcopilot.core.task import JudgeOptions
from kcopilot.evaluation.evaluator import Evaluator
from kcopilot.evaluation.tasks import load_task


def survey(problem: Problem, folder: Path, options: JudgeOptions, card: Card, most: int) -> Table:
    """Resumable, also with a higher `most`. The count may pass it, as neighbours are recorded all or none."""
    table = Table.load(problem, folder)
    if table and table.recording.options != options:
        raise UserError(f"{problem.name} was recorded with other options.", "Record into another folder.")
    if table and table.recording.complete and not _next(table, most):
        return table
    task = load_task(str(problem.path))
    with card.evaluator(task, options) as evaluator:
        machine, spec = evaluator.open()
        blank = Recording(
            digest=digest_of(task), options=options, machine=machine, spec=spec, evaluations={}, surveyed=[]
        )
        table = table or Table(problem, task, blank, file_of(problem, folder))
        table.require_machine(machine)
        while node := _next(table, most):
            _expand(table, node, evaluator)
    table.save(complete=True)
    return table


def _next(table: Table, most: int) -> Node | None:
    recording = table.recording
    if not recording.surveyed:
        return table.root
    fastest = max(table.nodes(), key=lambda node: table.speedup(node.mark))
    is_new = fastest.mark not in recording.surveyed and table.gains(fastest, fastest.parent)
    if not is_new or len(recording.evaluations) >= most:
        return None
    # A first draft at the roofline leaves no policy anything to find.
    evaluation = recording.evaluations[fastest.mark]
    profile, timing = evaluation.profile, evaluation.timing
    share = share_of_floor(profile, timing.candidate_ms) if profile and timing else None
    return None if share and share >= NEAR_ROOFLINE else fastest


def _expand(table: Table, node: Node, evaluator: Evaluator) -> None:
    children = table.neighbours(node)
    for child in children:
        if child.draft and child.mark not in table.recording.evaluations:
            table.add(child.mark, evaluator.evaluate(child.draft.source))
    node.children = children
    table.save(surveyed=[*table.recording.surveyed, node.mark])
