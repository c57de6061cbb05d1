"""The places where a worker can run: one for each GPU."""

from kcopilot.core.errors import UserError
from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.connection import Connection


class Site:
    name = "this machine"

    def connect(self) -> Connection:
        return Connection()


def find_sites(options: SiteOptions) -> list[Site]:
    if options != SiteOptions():
        raise UserError(
            "Only this machine's first GPU can be used.", "Leave out the flags that name another."
        )
    return [Site()]
