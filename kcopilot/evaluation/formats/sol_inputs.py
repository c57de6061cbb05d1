"""Source for an input of type `random`. As in SOL-ExecBench, its name says what values are plausible."""

import re

from kcopilot.core.errors import UserError

_FLOATS = ("float64", "float32", "float16", "bfloat16")
_INTEGER_BOUNDS = {"int8": 128, "int16": 1024, "int32": 1024, "int64": 1024}
_SOFTMAX = "torch.randn({shape}).softmax(-1).to({dtype})"
_BINARY = "torch.randint(2, {shape}).to({dtype})"
_BY_NAME = {
    r"(.*norm\d*)_weight": "torch.ones({shape}, dtype={dtype})",
    r"(.*norm\d*)_bias": "torch.zeros({shape}, dtype={dtype})",
    r"(x|text|aspect_ratio|drop|attention)_mask": _BINARY,
    r"(rope_)?cos(_cached)?": "torch.randn({shape}).cos().to({dtype})",
    r"(rope_)?sin(_cached)?": "torch.randn({shape}).sin().to({dtype})",
    r"(.*_)?(rstd|std|var|variance)\d*": "torch.randn({shape}, dtype={dtype}).abs() + 0.1",
    r"A_cumsum": "(torch.rand({shape}, dtype={dtype}) * -0.1).cumsum(-1)",
    r"A_log": "torch.rand({shape}, dtype={dtype}) * -4 - 1",
    r"A": "torch.rand({shape}, dtype={dtype}) * -0.999 - 0.001",
    r"g": "torch.rand({shape}, dtype={dtype}) * -5",
    r"(attn|attention|routing)_weights": _SOFTMAX,
}
_WEIGHT_MATRIX = r"(weight|.*_(weights?|projs?|weight_matrix))\d*"


def random_input(name: str, shape: list[str] | None, dtype: str, about: str, op_type: str | None) -> str:
    if shape is None:
        return "0.5" if dtype in _FLOATS else "True" if dtype == "bool" else "1"
    if dtype in _FLOATS:
        form = _SOFTMAX if (op_type, name) == ("sampling", "probs") else _floats(name, shape, about.lower())
    elif dtype in ("float8_e4m3fn", "float8_e5m2"):
        form = "torch.randn({shape}).clamp(-2, 2).to({dtype})"
    elif dtype in _INTEGER_BOUNDS:
        form = (
            f"torch.randint(-{_INTEGER_BOUNDS[dtype]}, {_INTEGER_BOUNDS[dtype]}, {{shape}}, dtype={{dtype}})"
        )
    elif dtype == "bool":
        form = _BINARY
    else:
        raise UserError(
            f"The input {name} is {dtype[:40]!r}, which cannot be drawn at random.",
            "Give the definition a custom_inputs_entrypoint, or write a task file.",
        )
    return form.format(shape=f"({', '.join(shape)}{',' * (len(shape) == 1)})", dtype=f"torch.{dtype}")


def _floats(name: str, shape: list[str], about: str) -> str:
    is_causal = name in ("attention_mask", "causal_mask") or ("attention mask" in about and "causal" in about)
    if is_causal and len(shape) > 1 and shape[-1] == shape[-2]:
        return "torch.full({shape}, torch.finfo({dtype}).min, dtype={dtype}).triu(1)"
    if name.endswith("_mask") and re.search(r"binary|\{0, 1\}|0 or 1|1\.0 for valid|0\.0 for masked", about):
        return _BINARY
    for pattern, form in _BY_NAME.items():
        if re.fullmatch(pattern, name):
            return form
    if "softmax" in about and "output" in about:
        return _SOFTMAX
    if len(shape) > 1 and re.fullmatch(_WEIGHT_MATRIX, name):
        return f"torch.randn({{shape}}, dtype={{dtype}}) / ({shape[-1]}) ** 0.5"
    return "torch.randn({shape}, dtype={dtype})"
