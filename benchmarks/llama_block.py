"""The walk-through of docs/guide.md: a Llama block's RMSNorm and gated MLP, from capture to training.

    pip install --target /tmp/extras transformers && pip install --target /tmp/extras --no-deps liger-kernel
    PYTHONPATH=/tmp/extras python benchmarks/llama_block.py /tmp/llama

Options after the folder go to `kcopilot run`. Without a GPU it rehearses at tiny sizes in Triton's
interpreter, and times nothing. Stages that are named run alone, on what earlier ones left in the folder.
"""

import argparse
import copy
import functools
import importlib
import json
import os
import statistics
import subprocess
import sys
import warnings
from pathlib import Path

import torch

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
WIDTH, INTERMEDIATE, HEADS, VOCABULARY = (4096, 14336, 32, 1024) if ON_GPU else (64, 176, 4, 96)
BATCH, LENGTHS = (4, (512, 1024, 2048)) if ON_GPU else (2, (4, 8, 12))
LAYERS = {"norm": "input_layernorm", "mlp": "mlp"}
STEPS, LOSS_TOLERANCE = 50, 0.02
STAGES = ("capture", "optimise", "export", "test", "train", "time")
# Python refuses to import a module whose entry is None.
WITHOUT_KCOPILOT = "import runpy, sys; sys.modules['kcopilot'] = None; sys.argv.pop(0); "


def llama():
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    config = LlamaConfig(
        hidden_size=WIDTH,
        intermediate_size=INTERMEDIATE,
        num_attention_heads=HEADS,
        num_hidden_layers=1,
        vocab_size=VOCABULARY,
        use_cache=False,
    )
    with torch.device(DEVICE):
        return LlamaForCausalLM(config).to(torch.bfloat16)


def batches(count):
    """Runs of consecutive tokens, which a model can learn, at each length in turn."""
    generator = torch.Generator().manual_seed(0)
    for step in range(count):
        starts = torch.randint(VOCABULARY, (BATCH, 1), generator=generator)
        yield ((starts + torch.arange(LENGTHS[step % len(LENGTHS)])) % VOCABULARY).to(DEVICE)


def command(folder, *arguments):
    line = [sys.executable, "-m", "kcopilot", *map(str, arguments), "--db", str(folder / "db"), "--json"]
    return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)


def apart(folder, code, *arguments):
    """Runs Python where kcopilot cannot be imported."""
    environment = os.environ | ({} if ON_GPU else {"TRITON_INTERPRET": "1"})
    line = [sys.executable, "-c", WITHOUT_KCOPILOT + code, *map(str, arguments)]
    subprocess.run(line, check=True, cwd=folder / "kernels", env=environment)


def capture(folder, options):
    import kcopilot

    model = llama()
    for name, attribute in LAYERS.items():
        with kcopilot.capture(
            getattr(model.model.layers[0], attribute), folder / f"{name}.py", overwrite=True
        ):
            for tokens in batches(len(LENGTHS)):
                model(tokens)


def optimise(folder, options):
    sessions = {}
    for name in LAYERS:
        start = ["--start", options.start / f"{name}.py"] if options.start else []
        result = command(folder, "run", folder / f"{name}.py", "--backward", *start, *options.run)
        sessions[name] = result["session"]
    (folder / "sessions.json").write_text(json.dumps(sessions))


def export(folder, options):
    for name, session in json.loads((folder / "sessions.json").read_text()).items():
        command(folder, "export", session, "--out", folder / "kernels", "--force")
        print((folder / "kernels" / f"fast_{name}.md").read_text())


def test(folder, options):
    apart(folder, "runpy.run_module('pytest', run_name='__main__')", "pytest", "-q", "-p", "no:cacheprovider")


def losses(model, run):
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4 if ON_GPU else 3e-3)
    found = []
    for tokens in batches(STEPS):
        logits = run(tokens).logits
        loss = torch.nn.functional.cross_entropy(
            logits[:, :-1].flatten(0, 1).float(), tokens[:, 1:].flatten()
        )
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        found.append(loss.item())
    return found


def train(folder, options):
    """The original, the model with both layers swapped, and that model compiled as one graph."""
    curves = {}
    for name in ("original", "swapped", "swapped, compiled"):
        model = run = llama()
        for package in [] if name == "original" else [importlib.import_module(f"fast_{n}") for n in LAYERS]:
            warnings.simplefilter("error", package.FallbackWarning)
            print(f"{name}: {package.__name__} replaces {', '.join(package.swap(model))}")
        if name.endswith("compiled"):
            run = torch.compile(model, fullgraph=True, backend="inductor" if ON_GPU else "aot_eager")
        curves[name] = losses(model, run)
    original = curves["original"]
    for name, curve in curves.items():
        gap = max(abs(own - theirs) for own, theirs in zip(curve, original, strict=True))
        print(f"{name:18} loss {curve[0]:.4f} to {curve[-1]:.4f} in {STEPS} steps; largest gap {gap:.4f}")
        if not gap <= LOSS_TOLERANCE * original[0] or not curve[-1] < 0.9 * curve[0]:
            sys.exit(f"The loss of the {name} model does not fall as the original's should.")


def liger(name, layer):
    from liger_kernel.transformers import LigerRMSNorm, LigerSwiGLUMLP

    if name == "mlp":
        theirs = LigerSwiGLUMLP(layer.config)
    else:
        # By default it overwrites the incoming gradient, which every contender here shares.
        theirs = LigerRMSNorm(WIDTH, layer.variance_epsilon, in_place=False)
    theirs.to(DEVICE, torch.bfloat16).load_state_dict(layer.state_dict())
    return theirs


def both_passes(layer, x, incoming):
    return torch.autograd.grad(layer(x), [x, *layer.parameters()], incoming)


def time(folder, options):
    block = llama().model.layers[0]
    for name, attribute in LAYERS.items():
        eager, race = getattr(block, attribute), importlib.import_module(f"benchmark_fast_{name}").race
        package = importlib.import_module(f"fast_{name}")
        warnings.simplefilter("error", package.FallbackWarning)
        package.swap(exported := copy.deepcopy(eager))
        for length in LENGTHS:
            torch.compiler.reset()
            layers = {"exported": exported, "eager": eager}
            if ON_GPU:
                layers["exported, compiled"] = torch.compile(exported, fullgraph=True, dynamic=False)
                layers["torch.compile"] = torch.compile(eager, dynamic=False)
                layers["Liger-Kernel"] = liger(name, eager)
            x, incoming = torch.randn(2, BATCH, length, WIDTH, device=DEVICE, dtype=torch.bfloat16).unbind()
            x = x.detach().requires_grad_()
            calls = {who: functools.partial(both_passes, layer, x, incoming) for who, layer in layers.items()}
            if not ON_GPU:
                print(
                    f"{name} at {length}: {len([call() for call in calls.values()])} ran; timing needs a GPU"
                )
                continue
            medians = {who: statistics.median(laps) for who, laps in race(calls).items()}
            fastest = min(ms for who, ms in medians.items() if not who.startswith("exported"))
            figures = ", ".join(f"{who} {ms:.4f}" for who, ms in medians.items())
            print(f"{name} at {length}, ms: {figures}; {medians['exported'] / fastest:.3f} of the best other")
    if ON_GPU:
        print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="for the tasks, the database and the exports")
    parser.add_argument("--start", type=Path, help="a folder with first kernels, norm.py and mlp.py")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    options, options.run = parser.parse_known_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for stage in options.stages:
        if stage in ("train", "time") and sys.modules.get("kcopilot", "importable") is not None:
            script = Path(__file__).resolve()
            apart(
                folder, "runpy.run_path(sys.argv[0], run_name='__main__')", script, folder, "--stages", stage
            )
        else:
            print(f"== {stage}", flush=True)
            globals()[stage](folder, options)


if __name__ == "__main__":
    main()
