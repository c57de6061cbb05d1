"""For each skill's example: the values of its free names, and what it must leave in `y`.

Sizes are awkward wherever the example claims to handle any size.
"""

from math import ceil
from typing import NamedTuple

import torch
import torch.nn.functional as F


class Case(NamedTuple):
    expected: torch.Tensor
    values: dict
    ptx: str = ""
    """An instruction that the skill promises."""
    grid: tuple = ()
    block: tuple = ()


def cases():
    torch.manual_seed(0)
    return _row_cases() | _product_cases() | _layer_cases() | _cuda_cases()


def _row_cases():
    M, N = 11, 1000
    x, long, square = torch.randn(M, N), torch.randn(3, 4112), torch.randn(2, 9, 9)
    bias, scale, gain = torch.randn(N), torch.randn(N), torch.randn(M)
    targets = torch.tensor([-100, *range(N - M + 1, N)])
    mean, var = x.mean(1), x.var(1)
    hidden = torch.ones(9, 9).triu(1).bool()
    decayed = torch.stack([sum(0.9 ** (t - s) * x[s] for s in range(t + 1)) for t in range(M)])

    def case(expected, x=x, ptx="", **values):
        shape = {"M": x.shape[0], "N": x.shape[-1]}
        return Case(expected, {"x": x, "bias": bias, "scale": scale, "gain": gain} | shape | values, ptx)

    return {
        "autotune": case(x.relu()),
        "avoid-copies": case(F.silu(x[:, :500]) * x[:, 500:]),
        "cache-hints": case(x * scale, ptx="evict_first"),
        "cheaper-transcendentals": case(F.mish(30 * x), 30 * x, ptx="ex2.approx"),
        "chunked-scan": case(long.cumsum(1), long),
        "coalesce-access": case(x.sum(0)),
        "cuda-graphs": case(x.sin(), body=torch.sin, graphs={}),
        "drop-masks": case(x * x),
        "fewer-atomics": case(x.square().sum(), ptx="relaxed"),
        "fuse-pointwise": case(F.silu(x + bias)),
        "fuse-reduction": case(F.rms_norm(x, [N], scale, 1e-5)),
        "gather-before-softmax": case(F.cross_entropy(x, targets, reduction="none"), targets=targets),
        "hoist-invariants": case(F.batch_norm(x[None], mean, var, gain)[0], mean=mean, var=var),
        "limit-unrolling": case(x.sum(0)),
        "loop-in-kernel": case(decayed),
        "one-pass-variance": case((long + 100).var(1, correction=0), long + 100),
        "online-softmax": case((50 * long).logsumexp(1), 50 * long),
        "peel-edges": case(x.abs().sum(1)),
        "persistent-kernel": case(x * scale, multiprocessors=1),
        "pipeline-stages": case(long.sum(1), long, ptx="cp.async"),
        "pool-before-activation": case((x / 9 * gain[:, None]).sigmoid().amax(1), x / 9),
        "precompute-from-weights": case(-x * scale.exp()),
        "prove-alignment": case(-x, ptx="ld.global.v4"),
        "remove-host-sync": case(x / x.norm()),
        "recompute-for-a-norm": case(F.rms_norm(gain.outer(scale), [M, N])),
        "row-in-registers": case(F.layer_norm(x + 3, [N]), x + 3),
        "rows-per-program": case(x - x.mean(1, keepdim=True)),
        "scaled-float16": case(x.half().float() * 2.0**40, x * 2.0**40),
        "shorten-live-ranges": case(F.normalize(long), long),
        "skinny-product": case(x @ scale, vector=scale),
        "skip-masked-work": case(square.masked_fill(hidden, -torch.inf).softmax(-1), square),
        "split-reduction": case(long.sum(1), long),
        "tiled-transpose": case(x.t()),
        "tune-block-size": case(2 * long, long, ptx="ld.global.v4"),
        "tune-warps": case((x - 9).amax(1), x - 9),
        "unroll-window": case(F.max_pool1d(x, 3, 2, 1)),
        "write-into-concat": case(torch.cat([x, x[:, :7]], 1).relu(), a=x, b=x[:, :7].clone()),
    }


def _product_cases():
    def halves(M, N, K, ptx="", then=lambda y: y):
        a, b = torch.randn(M, K).half(), torch.randn(K, N).half()
        return Case(then(a.float() @ b.float()).half(), {"a": a, "b": b, "M": M, "N": N, "K": K}, ptx)

    x, weight = torch.randn(70, 80), torch.randn(48, 80)
    left, right = torch.randn(2, 64, 64)
    pixels, taps = torch.randn(100, 16).half(), torch.randn(3, 16, 32).half()
    convolved = F.conv1d(pixels.t().float(), taps.permute(2, 1, 0).float())
    q, k, v = torch.randn(3, 2, 128, 32).half()
    attended = F.scaled_dot_product_attention(q.float(), k.float(), v.float()).half()
    # Down the first eight rows column by column, then down the two that are left.
    order = torch.cat([torch.arange(24.0).view(3, 8).t(), 24 + torch.arange(6.0).view(3, 2).t()])
    return {
        "flash-attention": Case(attended, {"q": q, "k": k, "v": v}, "wgmma"),
        "grouped-tile-order": Case(order, {"tiles_m": 10, "tiles_n": 3}),
        "implicit-gemm-conv": Case(convolved.amin(0).half(), {"x": pixels, "weight": taps}, "mma"),
        "int8-corrections": Case(left @ right.t(), {"x": left, "weight": right}, "s32.s8.s8"),
        "shrink-shared-memory": halves(64, 128, 96),
        "split-k": halves(20, 40, 300),
        "split-precision": Case(
            x @ weight.t(), {"x": x, "weight": weight, "M": 70, "N": 48, "K": 80}, "tf32"
        ),
        "tensor-core-dot": halves(70, 48, 80, "wgmma", torch.relu),
        "tma-loads": halves(70, 48, 80, "cp.async.bulk.tensor"),
    }


def _layer_cases():
    x, weight, other = torch.randn(5, 12), torch.randn(7, 12), torch.randn(7, 12)
    bias, scale, shift = torch.randn(3, 7)
    layer, linear = {"x": x, "weight": weight, "bias": bias}, F.linear(x, weight, bias)
    image, filters = torch.randn(2, 3, 6, 5), torch.randn(4, 3, 3, 3)
    qkv = torch.randn(2, 5, 3 * 8)
    q, k, v = (part.view(2, 5, 2, 4).transpose(1, 2) for part in qkv.split(8, dim=2))
    scores = (q @ k.mT / 2).masked_fill(torch.ones(5, 5).triu(1).bool(), -torch.inf)
    attended = (scores.softmax(-1) @ v).transpose(1, 2).reshape(2, 5, 8)
    gated = F.silu(x @ weight.t()) * (x @ other.t())
    return {
        "channels-last": Case(F.conv2d(image, filters), {"x": image, "weight": filters}),
        "cheaper-indexing": Case(image + bias[:3, None, None], {"x": image, "bias": bias}),
        "epilogue-fusion": Case(linear.relu() / 2, layer),
        "fold-into-weights": Case(linear * scale + shift, layer | {"scale": scale, "shift": shift}),
        "library-attention": Case(attended, {"qkv": qkv, "heads": 2}),
        "library-product": Case(linear / 2, layer),
        "merge-sibling-products": Case(gated, {"x": x, "gate_weight": weight, "up_weight": other}),
        "sum-before-product": Case(linear.sum(1), layer),
    }


def _cuda_cases():
    n, M, N, K = 1031, 70, 45, 37
    x, target, a, b = torch.randn(n), torch.randn(n), torch.randn(M, K), torch.randn(K, N)
    p, q, r = torch.randn(3, 600).half()
    left, right, tiles = torch.randn(32, 48).half(), torch.randn(24, 48).half(), torch.randn(3, 256, 4)
    product, matrix = {"a": a, "b": b, "M": M, "N": N, "K": K}, {"x": a, "M": M, "N": K}
    packed = {"a": p, "b": q, "c": r, "pairs": 300}
    linear = {"x": left, "weight": right, "N": 24, "K": 48}

    def flat(expected, ptx="", each=1, **values):
        return Case(expected, {"x": x, "n": n} | values, ptx, (ceil(n / each / 256),), (256,))

    return {
        "async-copy": Case(tiles.flip(1), {"x": tiles, "tiles": 3}, "cp.async", (1,), (256,)),
        "branch-to-select": flat(F.huber_loss(x, target, reduction="none"), "selp", target=target),
        "cap-registers": flat(F.softplus(x), ".minnctapersm 4"),
        "loads-in-flight": flat(x * x, "ld.global.nc", each=4),
        "packed-half-math": Case((p * q + r).relu(), packed, "f16x2", (2,), (256,)),
        "pad-shared-memory": Case(a.t(), matrix, "", (2, 3), (32, 8)),
        "register-blocking": Case(a @ b, product, "", (1, 2), (16, 16)),
        "shared-memory-tiling": Case(a @ b, product, "ld.shared", (3, 5), (16, 16)),
        "stay-in-fp32": flat(F.gelu(x * 1.5), scale=1.5),
        "stencil-tile": flat(F.max_pool1d(x[None], 9, 1, 4)[0]),
        "vector-loads": flat(x.relu(), "ld.global.nc.v4", each=4),
        "warp-mma": Case(left.float() @ right.float().t(), linear, "mma.sync", (3, 2), (32,)),
        "warp-shuffle-reduction": Case(a.sum(1), matrix, "shfl.sync", (18,), (32, 4)),
    }
