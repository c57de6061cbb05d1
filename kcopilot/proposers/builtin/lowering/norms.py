"""Rules for the norms that centre their input."""

from kcopilot.proposers.builtin.lowering.builder import Builder, LeaveToLibrary, Rules
from kcopilot.proposers.builtin.lowering.reductions import count_along, moments
from kcopilot.proposers.builtin.lowering.views import along, whole_number
from kcopilot.proposers.builtin.sizes import ONE, Setting, Size, total
from kcopilot.proposers.builtin.values import Call, Code, Number, Value, Weight

RULES = Rules()


def _normalised(b: Builder, x: Value, mean: Value, variance: Value, eps: float) -> list[Value]:
    """With the two statistics that ATen's norms return for their backward pass."""
    inverse_std = b.apply("rsqrt", b.apply("add", variance, b.traced(eps)), name="inverse_std")
    centred = b.apply("sub", x, mean, name="centred")
    return [b.apply("mul", centred, inverse_std, name="normalised"), mean, inverse_std]


def _affine(b: Builder, x: Value, weight: Value | None, bias: Value | None, axis: int | None = None) -> Value:
    for function, operand in (("mul", weight), ("add", bias)):
        if operand is not None:
            x = b.apply(function, x, operand if axis is None else along(b, operand, axis, x), name="affine")
    return x


@RULES.register("native_layer_norm")
def layer_norm(
    b: Builder, x: Value, shape: list[int], weight: Value | None, bias: Value | None, eps: float
) -> list[Value]:
    axes = [*range(len(x.shape) - len(shape), len(x.shape))]
    normalised, *statistics = _normalised(b, x, *moments(b, x, axes), eps)
    return [_affine(b, normalised, weight, bias), *statistics]


@RULES.register("native_group_norm")
def group_norm(
    b: Builder, x: Value, weight: Value | None, bias: Value | None, *settings: float
) -> list[Value]:
    count, eps = int(settings[-2]), settings[-1]
    if count == 1:
        groups = ONE
    elif count == x.shape[1].traced:
        groups = x.shape[1]
    elif layer := b.layer(weight, "GroupNorm"):
        groups = Size.of(Setting(f"self.{layer}.num_groups", count))
    else:
        groups = whole_number(b, count)
    grouped = b.reshape(x, [x.shape[0], groups, x.shape[1] / groups, *x.shape[2:]])
    normalised, *statistics = _normalised(
        b, grouped, *moments(b, grouped, [*range(2, len(grouped.shape))]), eps
    )
    statistics = [b.reshape(value, grouped.shape[:2]) for value in statistics]
    return [_affine(b, b.reshape(normalised, x.shape), weight, bias, axis=1), *statistics]


@RULES.register("native_batch_norm")
def batch_norm(
    b: Builder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value | None,
    running_var: Value | None,
    training: bool,
    momentum: float,
    eps: float,
) -> list[Value]:
    """Instance norm arrives as a batch norm that keeps no running statistics."""
    axes = [axis for axis in range(len(x.shape)) if axis != 1]
    running = [value for value in (running_mean, running_var) if isinstance(value, Weight)]
    if len(running) != (2 if running_mean else 0) or b.used_results() != {0}:
        raise LeaveToLibrary
    mean, variance = moments(b, x, axes) if training else [along(b, value, 1, x) for value in running]
    layer = b.layer(running_mean, "BatchNorm")
    if layer:
        b.requirements.append(f"{'' if training else 'not '}self.{layer}.training")
    if running and training:
        b.stored += [mean, variance]
        count = count_along(x, axes)
        counts = (b.convert(Number.counting(n), "float") for n in (count, total([count, ONE * -1])))
        unbiased = b.apply("mul", variance, b.apply("div", *counts), name="unbiased_variance")
        for kept, new in zip(running, (mean, unbiased), strict=True):
            ready = b.reshape(b.store(new, f"batch_{new.name}", "statistics", kept.dtype), kept.shape)
            share = Code(f"self.{layer}.momentum") if layer else momentum
            b.updates.append(Call("torch.lerp", [kept, ready, share], {"out": kept}))
    return [_affine(b, _normalised(b, x, mean, variance, eps)[0], weight, bias, axis=1)]
