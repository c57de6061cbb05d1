"""How any stage of the generator declines a task."""


class Unsupported(Exception):
    """The argument completes the sentence "The built-in proposer has nothing to offer here: ..."."""
