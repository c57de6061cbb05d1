# Written by kcopilot's built-in proposer from the task's traced graph.
# 1. split-precision: Multiply on the tensor cores, with each float32 split in two.
# 2. pipeline-stages: Take steps of 32, not 64, and keep more of them in flight in linear_kernel.

import torch
import torch.nn as nn
import triton
import triton.language as tl


def index_type(*counts):
    """32-bit indices are cheaper, but wrap at 2**31. The margin is for the padding of the last tile."""
    return tl.int32 if max(counts) < 2**31 - 2**26 else tl.int64


@triton.jit
def float16_unit(largest):
    # In units of this power of two, a row's largest value lies just inside float16's range.
    exponent = largest.to(tl.int32, bitcast=True) >> 23
    return (tl.maximum(exponent - 14, 1) << 23).to(tl.float32, bitcast=True)


@triton.jit
def find_tile(program, down, across, BAND: tl.constexpr):
    # Programs go down a band of tiles before they move across, so those that run together share operands.
    first_row = program // (BAND * across) * BAND
    height = tl.minimum(down - first_row, BAND)
    place = program % (BAND * across)
    return first_row + place % height, place // height


@triton.jit
def scale_split_kernel(
    x_ptr,
    left_low_ptr,
    left_unit_ptr,
    left_high_ptr,
    n_rows,
    n_cols,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_COLS: tl.constexpr,
    INDEX: tl.constexpr,
):
    """Computes scale and split. Each row is read once and stays in registers."""
    rows = tl.program_id(0).to(INDEX) * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]
    row_mask = rows < n_rows
    cols = tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]
    col_mask = cols < n_cols
    offsets = rows * n_cols + cols
    x = tl.load(x_ptr + offsets, mask=row_mask & col_mask).to(tl.float32)
    largest = tl.max(tl.where(col_mask, tl.abs(x), float("-inf")), axis=1, keep_dims=True)
    unit = float16_unit(largest)
    inverse_unit = 1.0 / unit
    scaled = x * inverse_unit
    rounded = scaled.to(tl.float16).to(tl.float32)
    tl.store(left_high_ptr + offsets, rounded, mask=row_mask & col_mask)
    tl.store(left_unit_ptr + rows, unit, mask=row_mask)
    tl.store(left_low_ptr + offsets, scaled - rounded, mask=row_mask & col_mask)


@triton.jit
def scale_split_kernel_2(
    gemm_weight_ptr,
    right_low_ptr,
    right_unit_ptr,
    right_high_ptr,
    n_rows,
    n_cols,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_COLS: tl.constexpr,
    INDEX: tl.constexpr,
):
    """Computes scale and split. Each row is read once and stays in registers."""
    rows = tl.program_id(0).to(INDEX) * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]
    row_mask = rows < n_rows
    cols = tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]
    col_mask = cols < n_cols
    offsets = rows * n_cols + cols
    gemm_weight = tl.load(gemm_weight_ptr + offsets, mask=row_mask & col_mask).to(tl.float32)
    largest = tl.max(tl.where(col_mask, tl.abs(gemm_weight), float("-inf")), axis=1, keep_dims=True)
    unit = float16_unit(largest)
    inverse_unit = 1.0 / unit
    scaled = gemm_weight * inverse_unit
    rounded = scaled.to(tl.float16).to(tl.float32)
    tl.store(right_high_ptr + offsets, rounded, mask=row_mask & col_mask)
    tl.store(right_unit_ptr + rows, unit, mask=row_mask)
    tl.store(right_low_ptr + offsets, scaled - rounded, mask=row_mask & col_mask)


@triton.jit
def linear_kernel(
    left_high_ptr,
    right_high_ptr,
    left_low_ptr,
    right_low_ptr,
    left_unit_ptr,
    right_unit_ptr,
    gemm_bias_ptr,
    out_ptr,
    n_rows,
    n_cols,
    DEPTH: tl.constexpr,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_COLS: tl.constexpr,
    BLOCK_DEPTH: tl.constexpr,
    BAND: tl.constexpr,
    INDEX: tl.constexpr,
):
    """Computes linear. Each program multiplies and finishes one tile before it stores it."""
    program = tl.program_id(0).to(INDEX)
    row_tile, col_tile = find_tile(
        program, tl.cdiv(n_rows, BLOCK_ROWS), tl.cdiv(n_cols, BLOCK_COLS), BAND
    )
    rows = row_tile * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]
    row_mask = rows < n_rows
    cols = col_tile * BLOCK_COLS + tl.arange(0, BLOCK_COLS)[None, :]
    col_mask = cols < n_cols
    total = tl.zeros([BLOCK_ROWS, BLOCK_COLS], tl.float32)
    for first_k in range(0, DEPTH, BLOCK_DEPTH):
        k = first_k + tl.arange(0, BLOCK_DEPTH).to(INDEX)
        left_k, right_k = k[None, :], k[:, None]
        condition = left_k < DEPTH
        offsets = rows * DEPTH + left_k
        left_high = tl.load(left_high_ptr + offsets, mask=row_mask & condition, other=0.0)
        condition_2 = right_k < DEPTH
        offsets_2 = cols * DEPTH + right_k
        right_high = tl.load(right_high_ptr + offsets_2, mask=col_mask & condition_2, other=0.0)
        left_low = tl.load(left_low_ptr + offsets, mask=row_mask & condition, other=0.0)
        right_low = tl.load(right_low_ptr + offsets_2, mask=col_mask & condition_2, other=0.0)
        # Small terms first. Tensor cores round towards zero, so the total is kept outside.
        step = tl.dot(left_low, right_high)
        step = tl.dot(left_high, right_low, step)
        total += tl.dot(left_high, right_high, step)
    left_unit = tl.load(left_unit_ptr + rows, mask=row_mask).to(tl.float32)
    right_unit = tl.load(right_unit_ptr + cols, mask=col_mask).to(tl.float32)
    product = total * (left_unit * right_unit)
    gemm_bias = tl.load(gemm_bias_ptr + cols, mask=col_mask).to(tl.float32)
    biased = product + gemm_bias
    tl.store(out_ptr + rows * n_cols + cols, biased, mask=row_mask & col_mask)


@triton.jit
def statistics_kernel(
    biased_ptr,
    batch_unbiased_variance_ptr,
    mean_ptr,
    variance_ptr,
    batch_mean_ptr,
    n_rows,
    n_cols,
    count,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_COLS: tl.constexpr,
    INDEX: tl.constexpr,
):
    """Computes statistics. Each row, whose elements lie a stride apart, is swept a tile at a
    time."""
    rows = tl.program_id(0).to(INDEX) * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]
    row_mask = rows < n_rows
    row_sum_so_far = tl.full([BLOCK_ROWS, BLOCK_COLS], 0.0, tl.float32)
    for first_col in range(0, n_cols, BLOCK_COLS):
        cols = first_col + tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]
        col_mask = cols < n_cols
        biased = tl.load(biased_ptr + rows + cols * n_rows, mask=row_mask & col_mask).to(tl.float32)
        row_sum_so_far += tl.where(col_mask, biased, 0.0)
    row_sum = tl.sum(row_sum_so_far, axis=1, keep_dims=True)
    mean = row_sum / n_cols
    sum_of_squares_so_far = tl.full([BLOCK_ROWS, BLOCK_COLS], 0.0, tl.float32)
    for first_col in range(0, n_cols, BLOCK_COLS):
        cols = first_col + tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]
        col_mask = cols < n_cols
        biased = tl.load(biased_ptr + rows + cols * n_rows, mask=row_mask & col_mask).to(tl.float32)
        centred = biased - mean
        sum_of_squares_so_far += tl.where(col_mask, centred * centred, 0.0)
    sum_of_squares = tl.sum(sum_of_squares_so_far, axis=1, keep_dims=True)
    variance = sum_of_squares / n_cols
    quotient = tl.cast(n_cols, tl.float32) / count
    unbiased_variance = variance * quotient
    tl.store(batch_unbiased_variance_ptr + rows, unbiased_variance, mask=row_mask)
    tl.store(mean_ptr + rows, mean, mask=row_mask)
    tl.store(variance_ptr + rows, variance, mask=row_mask)
    tl.store(batch_mean_ptr + rows, mean, mask=row_mask)


@triton.jit
def batch_norm_softmax_kernel(
    scale_ptr,
    biased_ptr,
    mean_ptr,
    variance_ptr,
    bn_weight_ptr,
    bn_bias_ptr,
    out_ptr,
    n_rows,
    n_cols,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_COLS: tl.constexpr,
    INDEX: tl.constexpr,
):
    """Computes batch_norm, mul and softmax. Each row is read once and stays in registers."""
    rows = tl.program_id(0).to(INDEX) * BLOCK_ROWS + tl.arange(0, BLOCK_ROWS)[:, None]
    row_mask = rows < n_rows
    cols = tl.arange(0, BLOCK_COLS).to(INDEX)[None, :]
    col_mask = cols < n_cols
    scale = tl.load(scale_ptr).to(tl.float32)
    offsets = rows * n_cols + cols
    biased = tl.load(biased_ptr + offsets, mask=row_mask & col_mask).to(tl.float32)
    mean = tl.load(mean_ptr + cols, mask=col_mask).to(tl.float32)
    centred = biased - mean
    variance = tl.load(variance_ptr + cols, mask=col_mask).to(tl.float32)
    inverse_std = tl.rsqrt(variance + 1e-05)
    normalised = centred * inverse_std
    bn_weight = tl.load(bn_weight_ptr + cols, mask=col_mask).to(tl.float32)
    affine = normalised * bn_weight
    bn_bias = tl.load(bn_bias_ptr + cols, mask=col_mask).to(tl.float32)
    affine_2 = affine + bn_bias
    scaled = scale * affine_2
    row_max = tl.max(tl.where(col_mask, scaled, float("-inf")), axis=1, keep_dims=True)
    shifted = scaled - row_max
    exponential = tl.exp(shifted)
    normaliser = tl.sum(tl.where(col_mask, exponential, 0.0), axis=1, keep_dims=True)
    probabilities = exponential / normaliser
    tl.store(out_ptr + offsets, probabilities, mask=row_mask & col_mask)


class ModelNew(nn.Module):
    def __init__(self, in_features, out_features, bn_eps=1e-05, bn_momentum=0.1, scale_shape=(1,)):
        super().__init__()
        self.gemm = nn.Linear(in_features, out_features)
        self.bn = nn.BatchNorm1d(out_features, eps=bn_eps, momentum=bn_momentum)
        self.scale = nn.Parameter(torch.ones(scale_shape))
        self.softmax = nn.Softmax(dim=1)

    def forward(self, x):
        assert self.bn.training

        n_rows = x.shape[0]
        n_cols = x.shape[1]
        left_low = torch.empty(x.shape, dtype=torch.float16, device=x.device)
        left_unit = torch.empty((x.shape[0], 1), dtype=torch.float32, device=x.device)
        left_high = torch.empty(x.shape, dtype=torch.float16, device=x.device)
        scale_split_kernel[(n_rows,)](
            x.contiguous(),
            left_low,
            left_unit,
            left_high,
            n_rows,
            n_cols,
            BLOCK_ROWS=1,
            BLOCK_COLS=triton.next_power_of_2(n_cols),
            INDEX=index_type(n_rows * n_cols),
            num_warps=16,
        )

        n_rows = self.gemm.weight.shape[0]
        n_cols = self.gemm.weight.shape[1]
        right_low = torch.empty(self.gemm.weight.shape, dtype=torch.float16, device=x.device)
        right_unit = torch.empty(
            (self.gemm.weight.shape[0], 1), dtype=torch.float32, device=x.device
        )
        right_high = torch.empty(self.gemm.weight.shape, dtype=torch.float16, device=x.device)
        scale_split_kernel_2[(n_rows,)](
            self.gemm.weight.contiguous(),
            right_low,
            right_unit,
            right_high,
            n_rows,
            n_cols,
            BLOCK_ROWS=1,
            BLOCK_COLS=triton.next_power_of_2(n_cols),
            INDEX=index_type(n_rows * n_cols),
            num_warps=16,
        )

        assert right_high.shape[1] == left_high.shape[1]
        assert right_low.shape[1] == left_high.shape[1]
        assert self.gemm.bias.shape == (right_high.shape[0],)
        n_rows = left_high.shape[0]
        n_cols = right_high.shape[0]
        n_programs = triton.cdiv(n_rows, 128) * triton.cdiv(n_cols, 128)
        biased = self.gemm.bias.new_empty((left_high.shape[0], right_high.shape[0]))
        linear_kernel[(n_programs,)](
            left_high,
            right_high,
            left_low,
            right_low,
            left_unit,
            right_unit,
            self.gemm.bias,
            biased,
            n_rows,
            n_cols,
            DEPTH=left_high.shape[1],
            BLOCK_ROWS=128,
            BLOCK_COLS=128,
            BLOCK_DEPTH=32,
            BAND=8,
            INDEX=index_type(
                n_rows * n_cols,
                left_high.numel(),
                right_high.numel(),
                left_low.numel(),
                right_low.numel(),
            ),
            num_warps=8,
            num_stages=5,
        )
        del left_low, left_unit, left_high, right_low, right_unit, right_high

        n_rows = biased.shape[1]
        n_cols = biased.shape[0]
        batch_unbiased_variance = biased.new_empty((1, biased.shape[1]))
        mean = torch.empty((1, biased.shape[1]), dtype=torch.float32, device=x.device)
        variance = torch.empty((1, biased.shape[1]), dtype=torch.float32, device=x.device)
        batch_mean = biased.new_empty((1, biased.shape[1]))
        statistics_kernel[(triton.cdiv(n_rows, 32),)](
            biased,
            batch_unbiased_variance,
            mean,
            variance,
            batch_mean,
            n_rows,
            n_cols,
            float(biased.shape[0] - 1),
            BLOCK_ROWS=32,
            BLOCK_COLS=128,
            INDEX=index_type(n_rows * n_cols),
            num_warps=8,
        )

        assert self.bn.weight.shape == (biased.shape[1],)
        assert self.bn.bias.shape == (biased.shape[1],)
        n_rows = biased.shape[0]
        n_cols = biased.shape[1]
        out = biased.new_empty(biased.shape)
        batch_norm_softmax_kernel[(n_rows,)](
            self.scale,
            biased,
            mean,
            variance,
            self.bn.weight,
            self.bn.bias,
            out,
            n_rows,
            n_cols,
            BLOCK_ROWS=1,
            BLOCK_COLS=triton.next_power_of_2(n_cols),
            INDEX=index_type(n_rows * n_cols),
            num_warps=16,
        )
        del biased, mean, variance

        torch.lerp(
            self.bn.running_mean,
            batch_mean.reshape(self.bn.running_mean.shape),
            self.bn.momentum,
            out=self.bn.running_mean,
        )
        del batch_mean

        torch.lerp(
            self.bn.running_var,
            batch_unbiased_variance.reshape(self.bn.running_var.shape),
            self.bn.momentum,
            out=self.bn.running_var,
        )
        del batch_unbiased_variance

        torch.add(self.bn.num_batches_tracked, 1, out=self.bn.num_batches_tracked)
        return out
