"""The places where a worker can run: one for each GPU, here, over ssh or in a Ray cluster."""

import re
from contextlib import closing

from kcopilot.core.errors import UserError
from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.connection import LinkDownError
from kcopilot.evaluation.sites.cluster import cluster_sites
from kcopilot.evaluation.sites.far_end import gpus
from kcopilot.evaluation.sites.link import Link
from kcopilot.evaluation.sites.routes import LocalRoute, Route, SshRoute
from kcopilot.evaluation.sites.site import Site

__all__ = ["Site", "find_sites"]


def find_sites(options: SiteOptions) -> list[Site]:
    """At least one. Another machine is asked what it has, which takes seconds."""
    if options.ray is not None:
        if options.remote is not None or options.device is not None:
            raise UserError(
                "--ray does not combine with --remote or --device: Ray hands out the machines and GPUs.",
                "Leave one of them out, in the settings files too.",
            )
        return cluster_sites(options.ray, options.python)
    chosen = _parse_devices(options.device)
    if options.remote is None:
        return _one_for_each(LocalRoute(options.python), gpus.visible(), chosen)
    route = SshRoute(options.remote, options.python)
    try:
        with closing(Link(route.place, route)) as link:
            visible = link.request("gpus")
    except LinkDownError as error:
        # A host that was never reached is more likely mistyped than down, so it is not tried again.
        raise UserError(error.cause, error.remedy) from None
    return _one_for_each(route, visible, chosen)


def _parse_devices(device: str | None) -> list[int] | None:
    if device is None:
        return None
    numbers = [re.fullmatch(r"(?:cuda:)?([0-9]{1,4})", part.strip()) for part in device.split(",")]
    if not all(numbers):
        raise UserError(f"--device {device[:80]!r} names no GPUs.", "Write it as --device 1 or --device 0,2.")
    return list(dict.fromkeys(int(number[1]) for number in numbers if number))


def _one_for_each(route: Route, visible: list[str], chosen: list[int] | None) -> list[Site]:
    for number in chosen or []:
        if number >= len(visible):
            raise UserError(
                f"There is no GPU {number} on {route.place}, which has {len(visible) or 'none'} visible.",
                "--device counts from 0, among those that CUDA_VISIBLE_DEVICES leaves."
                if visible
                else "Leave out --device, or run `kcopilot doctor` to see why.",
            )
    if len(visible) <= 1:
        return [Site(route.place, route, has_gpu=bool(visible))]
    prefix = f"{route.place} " if route.is_far else ""
    return [
        Site(f"{prefix}GPU {number}", route, visible[number], has_gpu=True)
        for number in chosen or range(len(visible))
    ]
