"""Memory's side of the textual gradient: what the critics read, and how the last one's edits are applied.

Numbers take effect at once, as priors that trials soon outweigh. Text arrives as proposals.
"""

from kcopilot.core.errors import UserError
from kcopilot.core.memory import Entry, Evidence, Kind, Scope, Situation
from kcopilot.memory import edits
from kcopilot.memory.catalogue import digest, make_id, new_entry, one_line, slug
from kcopilot.memory.details import Details
from kcopilot.memory.edits import UPDATE_SCHEMA
from kcopilot.memory.proposals import Inbox
from kcopilot.memory.states import bottleneck_of
from kcopilot.store.learning import Experience, RevisedPrior
from kcopilot.store.memory import MemoryStore

__all__ = ["STEPS_PER_REVIEW", "UPDATE_SCHEMA", "apply_edits", "review", "unreviewed"]

STEPS_PER_REVIEW = 9
"""Three trajectories of three steps."""
CRITICS = "critics"
_MOST_REVIEWED = 60


def unreviewed(store: MemoryStore, situation: Situation) -> list[Experience]:
    return store.learning.unreviewed(situation.machine.source, situation.machine.gpu.name, _MOST_REVIEWED)


def review(store: MemoryStore, situation: Situation) -> list[Evidence]:
    lines = [_line(experience) for experience in unreviewed(store, situation)]
    return [Evidence(name="history", text="\n".join(lines), form="lines")]


def _line(step: Experience) -> str:
    predicted = f"predicted {step.predicted:.2f}x" if step.predicted else "no prediction"
    result = f"{step.source} {step.gain:.2f}x" if step.gain else f"{step.verdict}: {step.message}"
    parent = f" from #{step.parent}" if step.parent else ""
    return (
        f"session {step.session} #{step.attempt}{parent} | {step.task} | {step.state}"
        f" | {step.skill or 'new idea'} | {step.idea} | {predicted} | {result} | reward {step.reward:+.2f}"
    )


def apply_edits(inbox: Inbox, situation: Situation, reply: str) -> list[Entry]:
    """One faulty edit does not cost the others. UserError when there were edits and none could be used."""
    parsed, problems = edits.parse(reply)
    skills = {skill.id for skill in inbox.store.entries.skills(None)}
    usable = [edit for edit in parsed if getattr(edit, "skill", None) in (None, *skills)]
    problems += ["an edit names a skill that does not exist"] * (len(parsed) - len(usable))
    if problems and not usable:
        raise UserError(f"None of the critic's edits can be used: {problems[0]}.", edits.REMEDY)

    machine, reviewed, proposals = situation.machine, unreviewed(inbox.store, situation), []
    inbox.store.learning.mark_reviewed(machine.source, machine.gpu.name)
    for edit in usable:
        if isinstance(edit, edits.Predict):
            key = (machine.source, machine.gpu.name, bottleneck_of(edit.state), edit.skill)
            inbox.store.learning.revise_prior(
                RevisedPrior(*key, edit.gain, edit.confidence, one_line(edit.why, 300))
            )
        elif proposal := inbox.propose_text(_draft(edit, situation, reviewed)):
            proposals.append(proposal)
    return list({proposal.id: proposal for proposal in proposals}.values())


def _draft(edit: edits.TextEdit, situation: Situation, reviewed: list[Experience]) -> Entry:
    machine = situation.machine
    title, text, details = _content(edit)
    details = details.model_copy(update={"source": machine.source})
    kind: Kind = "skill" if isinstance(edit, edits.NewSkill) else "insight"
    sessions = ", ".join(map(str, sorted({step.session for step in reviewed})))
    evidence = [
        f"the critics' review of {len(reviewed)} {machine.source} steps (sessions {sessions or 'none'})"
    ]
    return new_entry(
        make_id(kind, slug(title), digest(title, machine.source, machine.gpu.name, situation.language)),
        kind,
        one_line(title, 100) + (" (estimated)" if machine.source == "estimated" else ""),
        text,
        origin=CRITICS,
        scope=Scope(language=situation.language, gpu=machine.gpu.name, toolchain=machine.toolchain),
        evidence=evidence + [one_line(edit.why, 300)] * (edit.why != text),
        details=details,
    )


def _content(edit: edits.TextEdit) -> tuple[str, str, Details]:
    match edit:
        case edits.NewSkill():
            states = list(map(bottleneck_of, edit.states))
            return (
                edit.title,
                edit.text,
                Details(gate=edit.gate, vetoes=edit.vetoes, states=states, gain=edit.gain),
            )
        case edits.NewInsight():
            skill = [edit.skill] if edit.skill else []
            stance = Details(
                favours=skill * (edit.stance == "for"), opposes=skill * (edit.stance == "against")
            )
            return (
                edit.title,
                edit.text,
                stance.model_copy(update={"states": list(map(bottleneck_of, edit.states))}),
            )
        case edits.NewState():
            details = Details(defines_state=edit.name, when=edit.when, states=[bottleneck_of(edit.within)])
            return f"New state: {edit.name}", f"{edit.text}\nIt holds when: {'; '.join(edit.when)}.", details
        case edits.Deprecate():
            details = Details(opposes=[edit.skill], states=list(map(bottleneck_of, edit.states)))
            return f"Stop preferring {edit.skill}", edit.why, details
