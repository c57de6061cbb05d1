"""Reads Nsight Compute's CSV pages."""

from kcopilot.core.evaluation import Profile


def add_counters(profile: Profile, tables: dict[str, str], source: str) -> Profile:
    return profile.model_copy(update={"notes": [str(tables)]})
