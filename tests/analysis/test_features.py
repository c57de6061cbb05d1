import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcopilot.analysis.features import code_features, fingerprint, split_source
from kcopilot.analysis.vocabulary import CODE_FACTS
from tests.analysis.situations import NAIVE_GELU, NAIVE_MATMUL
from tests.knowledge.skill_files import candidate


def true_of(source):
    [facts] = code_features(source).kernels.values()
    assert set(facts) <= set(CODE_FACTS)
    return {name for name, value in facts.items() if value}


@pytest.mark.parametrize(
    ("skill", "facts"),
    [
        ("fuse-pointwise", "masks transcendentals index_division"),
        ("shorten-live-ranges", "loops rereads masks"),
        ("split-precision", "loops k_loop masks uses_dot split_precision"),
        ("skinny-product", "loops k_loop masks"),
        ("tma-loads", "loops k_loop uses_dot uses_tma"),
        ("fewer-atomics", "loops persistent masks atomics"),
        ("unroll-window", "loops unrolled masks"),
        ("cache-hints", "masks cache_hints"),
        ("autotune", "masks autotuned"),
        ("vector-loads", "loops vector_access branches"),
        ("shared-memory-tiling", "loops k_loop masks shared_arrays"),
        ("register-blocking", "loops k_loop unrolled masks divides index_division"),
        ("warp-mma", "loops uses_dot divides index_division"),
        ("warp-shuffle-reduction", "loops masks shuffles divides"),
        ("async-copy", "loops masks shared_arrays vector_access async_copy index_division"),
        ("stay-in-fp32", "masks transcendentals"),  # Its `double` parameter is no arithmetic.
        ("cap-registers", "masks transcendentals"),
    ],
)
def test_features_of_real_kernels(skill, facts):
    assert true_of(candidate(skill)) == set(facts.split())


def test_features_of_naive_cuda():
    assert true_of(NAIVE_GELU) == {"branches", "doubles", "divides", "transcendentals"}
    assert true_of(NAIVE_MATMUL) == {"loops", "k_loop"}


def test_comments_and_docstrings_are_not_code():
    docstring = '"""tl.dot(a, b) in tf32x3, __global__ void f() {}"""'
    triton = f"@triton.jit\ndef k(x):\n    {docstring}\n    tl.load(x)  # mask=m\n"
    cuda = 'S = """__global__ void k(float* x) { /* __shared__ float4 */ x[0] = 1; // atomicAdd\n}"""'
    assert true_of(triton) == true_of(cuda) == set()


def test_helpers_count_towards_their_callers():
    triton = "@jit\ndef act(v):\n    return L.exp2(v)\n@jit(debug=True)\ndef k(x):\n    act(L.load(x))\n"
    cuda = 'A = "__device__ float act(float v) { return __expf(v); }"\nB = "__global__ void k() { act(1); }"'
    assert true_of(triton) == true_of(cuda) == {"transcendentals", "fast_math"}


def test_a_kernel_is_no_helper_for_sharing_a_name():
    source = """
@triton.jit
def softmax(x): pass
@triton.jit
def scale(x): pass
@triton.jit
def add(a, b): return a + b
@triton.jit
def last(x, scale): tl.reduce(tl.softmax(x) * scale, 0, add)
"""
    assert list(code_features(source).kernels) == ["softmax", "scale", "last"]


def test_cuda_is_read_through_escapes_concatenation_and_format_fields():
    source = (
        'S = ("template <class T> __global__ void k(T* x) {\\n#pragma unroll\\n"\n'
        '     f"for (int i = 0; i < {n}; i += gridDim.x) {{ atomicAdd(x, 1); }} }}")'
    )
    assert true_of(source) == {"loops", "unrolled", "persistent", "atomics"}


def test_only_a_run_time_condition_is_a_branch():
    source = "@triton.jit\ndef k(n, EVEN: tl.constexpr):\n    if {}:\n        pass\n"
    assert true_of(source.format("EVEN")) == set()
    assert true_of(source.format("n > 0")) == {"branches"}


def test_kernels_keep_their_own_facts():
    code = code_features(candidate("tensor-core-dot", "fuse-pointwise"))
    assert code.host["own_kernels"] == 2
    assert not code.of_kernel("void bias_silu<float>(float*)")["uses_dot"]
    merged = code.of_kernel("a name from nowhere")
    assert merged["uses_dot"] and merged["transcendentals"]


@pytest.mark.parametrize(
    ("line", "facts"),
    [
        ("n = x.sum().item()", {"host_sync"}),
        ("for row in x: row.contiguous()", {"host_loop", "host_copies"}),
        ("float(self.eps), self.table.to(x.device)", set()),
        ("x.to(memory_format=torch.channels_last)", {"host_copies", "channels_last"}),
        ("F.scaled_dot_product_attention(x, x, x)", {"library_attention"}),
        ("torch.cuda.CUDAGraph()", {"cuda_graph"}),
    ],
)
def test_host_features_leave_out_what_is_not_timed(line, facts):
    untimed = "    def prepare(self):\n        for w in self.w: w.float().item()\n"
    host = code_features(candidate("peel-edges", forward=line) + untimed).host
    assert {name for name, value in host.items() if value is True} == facts


def test_broken_code_still_has_features():
    assert code_features(candidate("tensor-core-dot") + "\ndef oops(:\n").of_kernel(None)["uses_dot"]


_PIECES = [
    "@triton.jit\n",
    "def k(",
    "x: tl.constexpr",
    "):",
    "\n    ",
    "tl.load(",
    ")",
    "for i in ",
    "if ",
    ":",
]
_PIECES += [
    'S = """',
    '"""',
    "__global__ void k()",
    "{",
    "}",
    "x[i]",
    "+=",
    "*",
    ";",
    "template <",
    "struct ",
    "&",
]


@given(st.text() | st.lists(st.sampled_from(_PIECES)).map("".join))
def test_no_text_breaks_the_readers(source):
    code_features(source)
    assert fingerprint(source) == fingerprint(source + "\n")
    for language in ("python", "cuda"):
        assert all(text in source for _, text in split_source(source, language))


def test_deep_nesting_is_read_without_recursion():
    source = "@triton.jit\ndef k(x):\n    tl.store(x, " + "(" * 3000 + "1" + ")" * 3000 + ", x)\n"
    assert true_of(source) == {"masks"}
    assert fingerprint(source) != fingerprint(source.replace("1", "2"))


def in_cuda(body):
    return f'S = """__global__ void k(int* x) {{\n{body}\n}}"""'


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "def f(a):\n    return g(a, 'x')\n",
            '"""Doc."""\ndef f( a ):\r\n\t"Doc"\r\n\treturn (g(a,  # why\n"x",))',
        ),
        (in_cuda("x[0] = 1;"), in_cuda("  // first\n  x[ 0 ]=1 /* one */ ;")),
    ],
)
def test_comments_and_layout_leave_the_fingerprint_alone(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("k[g](x, num_warps=4)", "k[g](x, num_warps=8)"),
        ("if a:\n    b\n    c", "if a:\n    b\nc"),
        ("k[(n,)]()", "k[(n)]()"),
        ("x = 1", "x = 1.0"),
        ("s = 'a # b'", "s = 'a # c'"),
        ("if a:\nb", "if a:\n  b"),  # Layout alone repairs this one.
        ('def f():\n  "Doc"', "def f():"),
        (in_cuda("x[0] = x[1] + +x[2];"), in_cuda("x[0] = x[1]++ + x[2];")),
        (in_cuda("#define A x[0] = 1;\nx[1] = 1;"), in_cuda("#define A x[0] = 1; x[1] = 1;")),
        (in_cuda("#define A(v) - 1\nA(1);"), in_cuda("#define A (v) - 1\nA(1);")),
        (in_cuda("// x[0] = 1;\nx[1] = 1;"), in_cuda("// x[0] = 1; x[1] = 1;")),
    ],
)
def test_any_change_of_meaning_changes_the_fingerprint(one, other):
    assert fingerprint(one) != fingerprint(other)


def test_python_splits_into_definitions_with_their_comments():
    source = (
        "import triton  # trailing\n# Über fast.\n@triton.jit\ndef kernel(x):\n    def inner(): pass\n\n"
        '# Detached.\n\nclass Model:\n    def forward(self): pass\nN = 4\nCU = "__global__ void k() {}"\n'
    )
    assert split_source(source, "python") == [
        ("kernel", "# Über fast.\n@triton.jit\ndef kernel(x):\n    def inner(): pass"),
        ("Model", "class Model:\n    def forward(self): pass"),
        ("CU", 'CU = "__global__ void k() {}"'),
    ]


def test_a_header_splits_through_guards_namespaces_and_templates():
    source = """#ifndef TILE_H
#define TILE_H
namespace cute { namespace detail {
/// A tile.
template <int N> struct Tile { float v[N]; };
template <> struct Tile<
  0> {};
struct Declared;
void prototype(int);
template <class T>
CUTE_HOST_DEVICE constexpr T const& first(T const& t) { return t; }
}}
// Launched from Python.
extern "C" __global__ void __launch_bounds__(128) scale(float* x) { x[0] *= 2; }
typedef struct { int n; } Shape;
#endif
"""
    names, texts = zip(*split_source(source, "cuda"), strict=True)
    assert names == ("Tile", "Tile", "first", "scale", "Shape")
    assert texts[0].startswith("/// A tile.\ntemplate <int N>")
    assert texts[2].startswith("template <class T>\nCUTE_HOST_DEVICE")
    assert texts[3].startswith('// Launched from Python.\nextern "C"')
