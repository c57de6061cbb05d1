"""Has any model search KernelBench problems through the external proposer, with memory and without.

    python benchmarks/campaign.py start FOLDER KERNELBENCH level1/23 level2/12 level1/36:cuda
    python benchmarks/campaign.py evaluate FOLDER     # on the GPU: one batch of all that is pending
    python benchmarks/campaign.py exchange FOLDER     # anywhere: takes FOLDER/replies, writes FOLDER/prompts
    python benchmarks/campaign_report.py FOLDER

Answer FOLDER/prompts/NAME in FOLDER/replies/NAME. Exchange until no prompt is left, then evaluate, and so on.
All the state is in FOLDER/campaign.db, the one file to carry to the GPU and back.
"""

import argparse
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from kcopilot.agent import Driver, History, list_sessions, reopen_session, start_session
from kcopilot.agent.agenda import chores
from kcopilot.agent.correspondence import accept_reply, open_prompts
from kcopilot.bench.pool import Card, Factory, Pool, jobs_for
from kcopilot.bench.suite import find_problems
from kcopilot.core.errors import KcopilotError, SiteLostError, UserError
from kcopilot.core.session import Call
from kcopilot.core.settings import load_settings
from kcopilot.core.textfile import read_text
from kcopilot.evaluation.sites import find_sites
from kcopilot.evaluation.tasks import load_task
from kcopilot.store.sessions import SessionStore


class Campaign:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = folder.absolute() / "campaign.db"

    def start(self, kernelbench: Path, names: list[str], **options: Any) -> None:
        """Creates the sessions. Their first prompts come from the first `evaluate`, which opens the tasks."""
        if self.database.exists():
            raise UserError(f"{self.folder} holds a campaign already.", "Name another folder.")
        problems = {f"{problem.level}/{problem.number}": problem for problem in find_problems(kernelbench)}
        fixed = {"db": self.database, "proposer": "external", "seed": False, "auto_approve": True}
        planned = []
        for name, _, language in (name.partition(":") for name in names):
            if name not in problems:
                raise UserError(f"There is no problem {name}.", "Write it as level1/23, or level1/23:cuda.")
            for memory in (True, False):
                settings = load_settings(**fixed, **options, language=language or "triton", memory=memory)
                planned.append((settings, load_task(str(problems[name].path))))
        for settings, task in planned:
            # Steps that are asked for outright are all taken, even near the roofline.
            reopen_session(self.database, start_session(settings, task), steps=settings.steps)
        print(f"Started {len(planned)} sessions. Next: evaluate.")

    def evaluate(
        self, minutes: float | None, jobs: int | None, without_gpu: bool, factory: Factory | None = None
    ) -> None:
        """What the time does not allow stays pending."""
        pending = [history.session.id for history in self._histories() if _needs_a_worker(history)]
        where = load_settings().site_options()
        sites = find_sites(where)
        if not without_gpu and not all(site.has_gpu for site in sites):
            raise UserError("There is no GPU here.", "Give --without-gpu to go on with estimates.")
        pool: Pool[int] = Pool(sites, jobs or jobs_for(where, sites), print, factory)
        pool.run(pending, self._drive, time.monotonic() + 60 * minutes if minutes else None)
        self._say_what_is_next()

    def exchange(self) -> None:
        prompts, replies, answered = (self.folder / name for name in ("prompts", "replies", "answered"))
        histories = self._histories()
        for folder in (prompts, replies, answered):
            folder.mkdir(exist_ok=True)
        waiting = {_file_name(call): (h.session.id, call.id) for h in histories for call in h.open_calls}
        for file in sorted(replies.iterdir()):
            try:
                if file.name not in waiting:
                    raise UserError("No prompt of that name waits.")
                session, prompt = waiting[file.name]
                accept_reply(self.database, session, read_text(file, "reply"), prompt, defer=True)
                file.replace(answered / file.name)
            except UserError as error:
                print(f"{file.name} was not taken: {error}")
        for history in self._histories():
            if history.session.status == "running":
                with Driver(self.database, history.session.id, defer=True) as driver:
                    driver.wait()
        self._write_prompts(prompts)
        self._say_what_is_next()

    def _histories(self) -> list[History]:
        if not self.database.exists():
            raise UserError(f"{self.folder} holds no campaign.", "Begin with `start`.")
        return [self._history(summary.id) for summary in list_sessions(self.database)]

    def _history(self, session: int) -> History:
        with closing(SessionStore.open(self.database, session)) as store:
            return History.load(store)

    def _drive(self, number: int, card: Card) -> None:
        session = self._history(number).session
        reopen_session(self.database, number)
        with (
            card.evaluator(session.task, session.options.judge) as evaluator,
            Driver(self.database, number, evaluator=lambda *_: evaluator) as driver,
        ):
            while driver.alive and not card.halt.is_set():
                driver.wait(0.1)
        if isinstance(driver.error, SiteLostError):
            raise driver.error
        if not card.halt.is_set():
            print(f"Session {number}, {session.task.name}: {driver.error or 'done'}", flush=True)

    def _write_prompts(self, folder: Path) -> None:
        """A prompt that has been handed out is left as it is until it is answered."""
        current = set()
        for history in self._histories():
            handed = {c.place: _file_name(c) for c in history.open_calls if (folder / _file_name(c)).exists()}
            current |= set(handed.values())
            if any(call.place not in handed for call in history.open_prompts):
                packed = open_prompts(self.database, history.session.id)
                for call in self._history(history.session.id).open_prompts:
                    if call.place not in handed:
                        (folder / _file_name(call)).write_text(packed[call.id].text, encoding="utf-8")
                        current.add(_file_name(call))
        for file in folder.glob("*.md"):
            if file.name not in current:
                file.unlink()

    def _say_what_is_next(self) -> None:
        histories = self._histories()
        for session in (history.session for history in histories if history.session.status == "failed"):
            print(f"Session {session.id} failed, and the next `evaluate` tries it again: {session.reason}")
        prompts = sum(len(history.open_prompts) for history in histories)
        pending = sum(map(_needs_a_worker, histories))
        finished = sum(history.session.status == "finished" for history in histories)
        print(f"Prompts waiting: {prompts}. Sessions to evaluate: {pending}. Finished: {finished}.")


def _needs_a_worker(history: History) -> bool:
    status = history.session.status
    return status != "finished" and (status != "waiting" or bool(chores(history)))


def _file_name(call: Call) -> str:
    """It tells whoever answers nothing of the task or the arm."""
    return f"{call.id:04}-{call.plan.role}.md"


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    start, evaluate, exchange = map(commands.add_parser, ("start", "evaluate", "exchange"))
    for command in (start, evaluate, exchange):
        command.add_argument("folder", type=Path)
    start.add_argument("kernelbench", type=Path)
    start.add_argument("names", nargs="+", metavar="LEVEL/NUMBER[:cuda]")
    start.add_argument("--steps", type=int, default=6)
    start.add_argument("--width", type=int, default=2, help="candidates of a session in each batch")
    start.add_argument("--precision")
    start.add_argument("--frugal", action="store_true")
    start.add_argument("--no-sweep", dest="sweep", action="store_false")
    evaluate.add_argument("--minutes", type=float, help="stop after this long; the rest stays pending")
    evaluate.add_argument("--jobs", type=int, help="sessions at once on each GPU")
    evaluate.add_argument("--without-gpu", action="store_true")
    arguments = vars(parser.parse_args(words))
    campaign, name = Campaign(arguments.pop("folder")), arguments.pop("command")
    try:
        getattr(campaign, name)(**arguments)
    except KcopilotError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
