"""What `kcopilot doctor` finds on the sites."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from kcopilot.core.errors import KcopilotError
from kcopilot.core.site import Finding, SiteOptions
from kcopilot.evaluation.sites import Site, find_sites
from kcopilot.evaluation.sites.link import Link

_AT_ONCE = 8


def examine_sites(options: SiteOptions) -> list[Finding]:
    """A site that cannot be reached is a finding too, and is not tried again."""
    try:
        sites = find_sites(options)
    except KcopilotError as error:
        return [_failure(options.remote or options.ray or "this machine", error)]
    links: list[Link] = []
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        try:
            return [
                finding for found in pool.map(lambda site: _examine(site, links), sites) for finding in found
            ]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for link in links:  # After Ctrl-C, this frees the threads.
                link.close()


def _examine(site: Site, links: list[Link]) -> list[Finding]:
    try:
        with closing(Link(site.name, site.route, site.device)) as link:
            links.append(link)
            return [Finding(site=site.name, **found) for found in link.request("doctor")]
    except KcopilotError as error:
        return [_failure(site.name, error)]


def _failure(site: str, error: KcopilotError) -> Finding:
    remedy = error.remedy or "Check that `python -c 'import torch, triton'` works there."
    return Finding(site=site, check="worker", status="problem", detail=error.cause, remedy=remedy)
