"""YAML for people to read and edit. PyYAML is imported on first use, which most commands never reach."""

from typing import Any

from kcopilot.core.errors import UserError

_MAX_DEPTH = 16
_WIDTH = 110


def load_yaml(text: str, subject: str) -> object:
    """`subject` begins the error's sentence, such as `The file team.yaml`."""
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # Aliases and deep nesting let a small file fill the memory or the stack.
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
                raise UserError(
                    f"{subject} uses YAML aliases or deep nesting.", "Write the values out plainly."
                )
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{subject} is not valid YAML{place}: {error.problem}.", "Correct it.") from None
    except (yaml.YAMLError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"{subject} is not valid YAML: {cause}.", "Correct it.") from None


def dump_yaml(value: object) -> str:
    """Text of several lines is written as a block, so that it reads and diffs as it is."""
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)

    Dumper.add_representer(str, represent_text)
    return yaml.dump(value, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)
