"""Performance states, the keys that gains are learned under.

A state is a bottleneck with its traits, such as `memory_latency+spills`. Each new combination founds a
state, and so does each approved definition whose conditions hold.
"""

from kcopilot.core.memory import Situation
from kcopilot.memory.details import Details
from kcopilot.memory.gates import check_gate
from kcopilot.memory.terms import cue
from kcopilot.store.memory import MemoryStore

_MAX_CONSIDERED, _MAX_DEFINITIONS = 1000, 50


def state_of(store: MemoryStore, situation: Situation) -> str:
    diagnosis = situation.diagnosis
    traits = set(diagnosis.traits)
    numbers = store.search.newest(cue("refines", diagnosis.state), _MAX_CONSIDERED)
    for entry in store.entries.approved(numbers, situation.session, _MAX_DEFINITIONS):
        details = Details.of(entry)
        applies = entry.override != "evicted" and details.source in (None, situation.machine.source)
        if applies and details.defines_state and check_gate(details.when, [], diagnosis.facts).allowed:
            traits.add(details.defines_state)
    return "+".join([diagnosis.state, *sorted(traits)])


def bottleneck_of(state: str) -> str:
    return state.partition("+")[0]


def spoken(state: str) -> str:
    return state.replace("_", " ").replace("+", ", ")
