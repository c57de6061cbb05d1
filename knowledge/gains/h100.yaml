kcopilot_memory: 1
entries: []
gains:
- source: measured
  gpu: NVIDIA H100 80GB HBM3
  toolchains:
  - torch 2.11, triton 3.6
  tasks:
  - 12_Gemm_Multiply_LeakyReLU
  - 12_Matmul_with_diagonal_matrices_
  - 18_Matmul_Sum_Max_AvgPool_LogSumExp_LogSumExp
  - 18_Matmul_with_transposed_both
  - 21_Conv2d_Add_Scale_Sigmoid_GroupNorm
  - 21_Sigmoid
  - 24_Conv3d_Min_Softmax
  - 27_Conv3d_HardSwish_GroupNorm_Mean
  - 27_SELU_
  - 33_BatchNorm
  - 33_Gemm_Scale_BatchNorm
  - 36_ConvTranspose2d_Min_Sum_GELU_Add
  - 39_Gemm_Scale_BatchNorm
  - 3_Batched_matrix_multiplication
  - 3_ConvTranspose3d_Sum_LayerNorm_AvgPool_GELU
  - 42_ConvTranspose2d_GlobalAvgPool_BiasAdd_LogSumExp_Sum_Multiply
  - 42_Max_Pooling_2D
  - 48_Conv3d_Scaling_Tanh_Multiply_Sigmoid
  - 51_Gemm_Subtract_GlobalAvgPool_LogSumExp_GELU_ResidualAdd
  - 54_Conv2d_Multiply_LeakyReLU_GELU
  - 54_conv_standard_3D__square_input__square_kernel
  - 57_Conv2d_ReLU_HardSwish
  - 57_conv_transposed_2D__square_input__square_kernel
  - 63_Gemm_ReLU_Divide
  - 66_Matmul_Dropout_Softmax
  - 66_conv_standard_3D__asymmetric_input__asymmetric_kernel
  - 69_Conv2d_HardSwish_ReLU
  - 69_conv_transposed_2D__asymmetric_input__asymmetric_kernel
  - 6_Conv3d_Softmax_MaxPool_MaxPool
  - 6_Matmul_with_large_K_dimension_
  - 72_ConvTranspose3d_BatchNorm_AvgPool_AvgPool
  - 72_conv_transposed_3D_asymmetric_input_asymmetric_kernel___strided_padded_grouped_
  - 78_ConvTranspose3d_Max_Max_Sum
  - 78_conv_transposed_2D_asymmetric_input_asymmetric_kernel___padded__
  - 81_Gemm_Swish_Divide_Clamp_Tanh_Clamp
  - 81_conv_transposed_2D_asymmetric_input_square_kernel___dilated____padded____strided__
  - 84_Gemm_BatchNorm_Scaling_Softmax
  - 84_conv_depthwise_2D_asymmetric_input_square_kernel
  - 87_Conv2d_Subtract_Subtract_Mish
  - 93_masked_cumsum
  - 96_ConvTranspose3d_Multiply_Max_GlobalAvgPool_Clamp
  - 96_HuberLoss
  - 99_Matmul_GELU_Softmax
  - 99_TripletMarginLoss
  - 9_Matmul_Subtract_Multiply_ReLU
  - 9_Tall_skinny_matrix_multiplication_
  tallies:
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: channels-last
    trials: 1
    foreseen: 1
    log_gain: -0.1323
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: cuda-graphs
    trials: 1
    log_gain: -0.6931
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    foreseen: 2
    log_gain: -0.2646
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: rows-per-program
    trials: 2
    foreseen: 1
    log_gain: -0.3278
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.1323
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product tune-warps
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product tune-warps
    skill: channels-last
    trials: 1
    foreseen: 1
    log_gain: -0.1323
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product tune-warps
    skill: cuda-graphs
    trials: 1
    log_gain: -0.6931
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product tune-warps
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product tune-warps
    skill: implicit-gemm-conv
    trials: 2
    foreseen: 2
    log_gain: -0.2646
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product tune-warps
    skill: rows-per-program
    trials: 2
    foreseen: 1
    log_gain: -0.3278
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product tune-warps
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.1323
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: tune-warps
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: tune-warps
    skill: channels-last
    trials: 1
    foreseen: 1
    log_gain: -0.1323
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: tune-warps
    skill: cuda-graphs
    trials: 1
    log_gain: -0.6931
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: tune-warps
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: tune-warps
    skill: implicit-gemm-conv
    trials: 2
    foreseen: 2
    log_gain: -0.2646
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: tune-warps
    skill: rows-per-program
    trials: 2
    foreseen: 1
    log_gain: -0.3278
  - state: bandwidth_saturated
    kind: convolution epilogue heavy reduces tf32 transposed
    after: tune-warps
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.1323
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    skill: rows-per-program
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    skill: split-precision
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    skill: split-reduction
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-block-size
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: rows-per-program
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: split-precision
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: split-reduction
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: tune-block-size
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product precompute-from-weights
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product precompute-from-weights
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product precompute-from-weights
    skill: rows-per-program
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product precompute-from-weights
    skill: split-precision
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product precompute-from-weights
    skill: split-reduction
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product precompute-from-weights
    skill: tune-block-size
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product precompute-from-weights
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: matmul fp32
    skill: grouped-tile-order
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.0875
    log_upside: 0.0875
  - state: bandwidth_saturated
    kind: matmul fp32
    skill: pipeline-stages
    trials: 4
    foreseen: 4
    log_gain: -0.2244
  - state: bandwidth_saturated
    kind: matmul fp32
    skill: tune-block-size
    trials: 8
    foreseen: 2
    log_gain: -2.0097
  - state: bandwidth_saturated
    kind: matmul fp32
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.0682
  - state: bandwidth_saturated
    kind: matmul fp32
    after: grouped-tile-order
    skill: grouped-tile-order
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0471
    log_upside: 0.0471
  - state: bandwidth_saturated
    kind: matmul fp32
    after: grouped-tile-order
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.129
  - state: bandwidth_saturated
    kind: matmul fp32
    after: grouped-tile-order
    skill: tune-block-size
    trials: 4
    foreseen: 2
    log_gain: -0.9773
  - state: bandwidth_saturated
    kind: matmul fp32
    after: grouped-tile-order
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0302
  - state: bandwidth_saturated
    kind: matmul fp32
    after: split-precision tune-block-size
    skill: grouped-tile-order
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0404
    log_upside: 0.0404
  - state: bandwidth_saturated
    kind: matmul fp32
    after: split-precision tune-block-size
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.0955
  - state: bandwidth_saturated
    kind: matmul fp32
    after: split-precision tune-block-size
    skill: tune-block-size
    trials: 4
    log_gain: -1.0324
  - state: bandwidth_saturated
    kind: matmul fp32
    after: split-precision tune-block-size
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.038
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size
    skill: grouped-tile-order
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0404
    log_upside: 0.0404
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.0955
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size
    skill: tune-block-size
    trials: 4
    log_gain: -1.0324
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.038
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size grouped-tile-order
    skill: grouped-tile-order
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0471
    log_upside: 0.0471
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size grouped-tile-order
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.129
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size grouped-tile-order
    skill: tune-block-size
    trials: 4
    foreseen: 2
    log_gain: -0.9773
  - state: bandwidth_saturated
    kind: matmul fp32
    after: tune-block-size grouped-tile-order
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0302
  - state: bandwidth_saturated
    kind: pointwise
    skill: cache-hints
    trials: 3
    foreseen: 3
  - state: bandwidth_saturated
    kind: pointwise
    skill: drop-masks
    trials: 3
    foreseen: 3
  - state: bandwidth_saturated
    kind: pointwise
    skill: tune-block-size
    trials: 6
    foreseen: 6
    log_gain: -0.1688
  - state: bandwidth_saturated
    kind: pointwise
    skill: tune-warps
    trials: 6
    foreseen: 6
    log_gain: -0.0703
  - state: bandwidth_saturated
    kind: pointwise
    after: fuse-pointwise
    skill: cache-hints
    trials: 3
    foreseen: 3
  - state: bandwidth_saturated
    kind: pointwise
    after: fuse-pointwise
    skill: drop-masks
    trials: 3
    foreseen: 3
  - state: bandwidth_saturated
    kind: pointwise
    after: fuse-pointwise
    skill: tune-block-size
    trials: 6
    foreseen: 6
    log_gain: -0.1688
  - state: bandwidth_saturated
    kind: pointwise
    after: fuse-pointwise
    skill: tune-warps
    trials: 6
    foreseen: 6
    log_gain: -0.0703
  - state: bandwidth_saturated
    kind: reduction reduces
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.0328
  - state: bandwidth_saturated
    kind: reduction reduces
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: reduction reduces
    skill: rows-per-program
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: reduction reduces
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.1466
  - state: bandwidth_saturated
    kind: reduction reduces
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.035
  - state: bandwidth_saturated
    kind: reduction reduces
    after: fuse-reduction
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.0328
  - state: bandwidth_saturated
    kind: reduction reduces
    after: fuse-reduction
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: reduction reduces
    after: fuse-reduction
    skill: rows-per-program
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: reduction reduces
    after: fuse-reduction
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.1466
  - state: bandwidth_saturated
    kind: reduction reduces
    after: fuse-reduction
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.035
  - state: bandwidth_saturated
    kind: scan
    skill: cache-hints
    trials: 2
    foreseen: 2
    log_gain: -0.0351
  - state: bandwidth_saturated
    kind: scan
    skill: drop-masks
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: scan
    skill: row-in-registers
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0279
    log_upside: 0.0279
  - state: bandwidth_saturated
    kind: scan
    skill: rows-per-program
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: scan
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.0279
  - state: bandwidth_saturated
    kind: scan
    skill: tune-warps
    trials: 3
    foreseen: 3
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan
    skill: row-in-registers
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0279
    log_upside: 0.0279
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan
    skill: rows-per-program
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan
    skill: tune-block-size
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan row-in-registers
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.0351
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan row-in-registers
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan row-in-registers
    skill: tune-block-size
    trials: 1
    foreseen: 1
    log_gain: -0.0279
  - state: bandwidth_saturated
    kind: scan
    after: chunked-scan row-in-registers
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: scan
    after: row-in-registers
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.0351
  - state: bandwidth_saturated
    kind: scan
    after: row-in-registers
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated
    kind: scan
    after: row-in-registers
    skill: tune-block-size
    trials: 1
    foreseen: 1
    log_gain: -0.0279
  - state: bandwidth_saturated
    kind: scan
    after: row-in-registers
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: cache-hints
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.106
    log_upside: 0.106
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: cuda-graphs
    trials: 1
    log_gain: -0.3812
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: drop-masks
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.2067
    log_upside: 0.2067
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: precompute-from-weights
    trials: 1
    wins: 1
    log_gain: 1.373
    log_upside: 1.373
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: rows-per-program
    trials: 3
    wins: 2
    foreseen: 3
    log_gain: 0.238
    log_upside: 0.238
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: split-precision
    trials: 1
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: split-reduction
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1915
    log_upside: 0.1915
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-block-size
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.3493
    log_upside: 0.3493
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-warps
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.1746
    log_upside: 0.2532
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: cache-hints
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.106
    log_upside: 0.106
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: cuda-graphs
    trials: 1
    log_gain: -0.3812
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: drop-masks
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.2067
    log_upside: 0.2067
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: precompute-from-weights
    trials: 1
    wins: 1
    log_gain: 1.373
    log_upside: 1.373
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: rows-per-program
    trials: 3
    wins: 2
    foreseen: 3
    log_gain: 0.238
    log_upside: 0.238
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: split-precision
    trials: 1
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: split-reduction
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1915
    log_upside: 0.1915
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: tune-block-size
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.3493
    log_upside: 0.3493
  - state: bandwidth_saturated+low_parallelism+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: tune-warps
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.1746
    log_upside: 0.2532
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    skill: channels-last
    trials: 1
    log_gain: -0.58
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    skill: cuda-graphs
    trials: 1
    log_gain: -0.529
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.3257
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.5763
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.58
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.529
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.3257
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.5763
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.58
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.529
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.3257
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.5763
  - state: compute_saturated+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: cache-hints
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1458
    log_upside: 0.1458
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: drop-masks
    trials: 1
    wins: 1
    log_gain: 0.2563
    log_upside: 0.2563
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: precompute-from-weights
    trials: 1
    wins: 1
    log_gain: 2.0794
    log_upside: 2.0794
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: rows-per-program
    trials: 2
    wins: 2
    foreseen: 1
    log_gain: 0.3103
    log_upside: 0.3103
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: split-precision
    trials: 1
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: split-reduction
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.221
    log_upside: 0.221
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-block-size
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.4359
    log_upside: 0.4359
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-warps
    trials: 2
    wins: 1
    log_gain: -0.1795
    log_upside: 0.3156
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: cache-hints
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1458
    log_upside: 0.1458
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: drop-masks
    trials: 1
    wins: 1
    log_gain: 0.2563
    log_upside: 0.2563
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: precompute-from-weights
    trials: 1
    wins: 1
    log_gain: 2.0794
    log_upside: 2.0794
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: rows-per-program
    trials: 2
    wins: 2
    foreseen: 1
    log_gain: 0.3103
    log_upside: 0.3103
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: split-precision
    trials: 1
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: split-reduction
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.221
    log_upside: 0.221
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: tune-block-size
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.4359
    log_upside: 0.4359
  - state: low_parallelism
    kind: matmul epilogue fp32 heavy reduces
    after: sum-before-product
    skill: tune-warps
    trials: 2
    wins: 1
    log_gain: -0.1795
    log_upside: 0.3156
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    skill: channels-last
    trials: 6
    foreseen: 2
    log_gain: -3.8225
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    skill: pipeline-stages
    trials: 16
    wins: 3
    foreseen: 15
    log_gain: -1.0197
    log_upside: 0.0685
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    skill: scaled-float16
    trials: 6
    foreseen: 5
    log_gain: -0.8149
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    skill: tune-block-size
    trials: 19
    wins: 2
    foreseen: 10
    log_gain: -4.2512
    log_upside: 0.2026
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    skill: tune-warps
    trials: 6
    foreseen: 6
    log_gain: -0.0897
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv
    skill: channels-last
    trials: 2
    log_gain: -1.1639
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 6
    wins: 1
    foreseen: 5
    log_gain: -0.3459
    log_upside: 0.0221
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 2
    foreseen: 1
    log_gain: -0.141
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 8
    wins: 1
    foreseen: 4
    log_gain: -1.5209
    log_upside: 0.1216
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: channels-last
    trials: 1
    log_gain: -0.6734
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.1616
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.1199
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.6239
    log_upside: 0.081
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0897
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv tune-block-size
    skill: channels-last
    trials: 1
    log_gain: -0.6343
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv tune-block-size
    skill: pipeline-stages
    trials: 3
    wins: 2
    foreseen: 3
    log_gain: -0.119
    log_upside: 0.0464
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv tune-block-size
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.1648
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv tune-block-size
    skill: tune-block-size
    trials: 2
    foreseen: 1
    log_gain: -0.64
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: implicit-gemm-conv tune-block-size
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages
    skill: channels-last
    trials: 2
    foreseen: 1
    log_gain: -1.3311
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages
    skill: pipeline-stages
    trials: 5
    foreseen: 5
    log_gain: -0.3792
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages
    skill: scaled-float16
    trials: 2
    foreseen: 2
    log_gain: -0.3082
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages
    skill: tune-block-size
    trials: 6
    wins: 1
    foreseen: 3
    log_gain: -1.3225
    log_upside: 0.081
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.0897
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages tune-block-size
    skill: channels-last
    trials: 1
    foreseen: 1
    log_gain: -0.6931
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages tune-block-size
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.1755
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages tune-block-size
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.2009
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages tune-block-size
    skill: tune-block-size
    trials: 3
    foreseen: 2
    log_gain: -0.7679
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: pipeline-stages tune-block-size
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size
    skill: channels-last
    trials: 2
    foreseen: 1
    log_gain: -1.3274
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size
    skill: pipeline-stages
    trials: 5
    wins: 2
    foreseen: 5
    log_gain: -0.2945
    log_upside: 0.0464
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size
    skill: scaled-float16
    trials: 2
    foreseen: 2
    log_gain: -0.3657
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size
    skill: tune-block-size
    trials: 5
    foreseen: 3
    log_gain: -1.4079
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size pipeline-stages
    skill: channels-last
    trials: 1
    foreseen: 1
    log_gain: -0.6577
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size pipeline-stages
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.2176
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.1883
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size pipeline-stages
    skill: tune-block-size
    trials: 2
    foreseen: 1
    log_gain: -0.6986
  - state: memory_latency
    kind: convolution 3d few-channels tf32
    after: tune-block-size pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    skill: channels-last
    trials: 2
    log_gain: -1.3863
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    skill: pipeline-stages
    trials: 5
    wins: 1
    foreseen: 3
    log_gain: -0.7781
    log_upside: 0.1388
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    skill: scaled-float16
    trials: 2
    foreseen: 1
    log_gain: -0.4608
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    skill: tune-block-size
    trials: 6
    foreseen: 4
    log_gain: -1.4481
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    skill: tune-warps
    trials: 2
    foreseen: 1
    log_gain: -0.7021
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    wins: 1
    foreseen: 1
    log_gain: -0.3577
    log_upside: 0.1388
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    log_gain: -0.161
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 3
    foreseen: 1
    log_gain: -0.7299
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    log_gain: -0.3145
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.4205
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.2998
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.7182
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.3876
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: pipeline-stages
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: pipeline-stages
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.4205
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.2998
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: pipeline-stages
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.7182
  - state: memory_latency
    kind: convolution 3d tf32 transposed
    after: pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.3876
  - state: memory_latency
    kind: convolution depthwise tf32
    skill: cache-hints
    trials: 2
    foreseen: 2
    log_gain: -0.1281
  - state: memory_latency
    kind: convolution depthwise tf32
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 4
    log_gain: -0.3704
    log_upside: 0.0216
  - state: memory_latency
    kind: convolution depthwise tf32
    skill: tune-warps
    trials: 4
    foreseen: 4
    log_gain: -0.3843
  - state: memory_latency
    kind: convolution depthwise tf32
    after: tune-block-size
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.069
  - state: memory_latency
    kind: convolution depthwise tf32
    after: tune-block-size
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.2662
  - state: memory_latency
    kind: convolution depthwise tf32
    after: tune-block-size
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.2538
  - state: memory_latency
    kind: convolution depthwise tf32
    after: unroll-window
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.0591
  - state: memory_latency
    kind: convolution depthwise tf32
    after: unroll-window
    skill: tune-block-size
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: -0.1042
    log_upside: 0.0216
  - state: memory_latency
    kind: convolution depthwise tf32
    after: unroll-window
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.1306
  - state: memory_latency
    kind: convolution depthwise tf32
    after: unroll-window tune-block-size
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.069
  - state: memory_latency
    kind: convolution depthwise tf32
    after: unroll-window tune-block-size
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.2662
  - state: memory_latency
    kind: convolution depthwise tf32
    after: unroll-window tune-block-size
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.2538
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    skill: channels-last
    trials: 6
    log_gain: -4.1297
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    skill: library-product
    trials: 6
    log_gain: -4.1589
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    skill: pipeline-stages
    trials: 15
    wins: 4
    foreseen: 15
    log_gain: -0.1935
    log_upside: 0.2485
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    skill: scaled-float16
    trials: 6
    wins: 1
    foreseen: 6
    log_gain: -0.2056
    log_upside: 0.0659
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    skill: tune-block-size
    trials: 24
    wins: 2
    foreseen: 13
    log_gain: -6.1295
    log_upside: 0.0735
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    skill: tune-warps
    trials: 6
    foreseen: 3
    log_gain: -0.9577
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv
    skill: channels-last
    trials: 3
    log_gain: -2.0502
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv
    skill: library-product
    trials: 3
    log_gain: -2.0793
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 9
    wins: 3
    foreseen: 9
    log_gain: -0.2255
    log_upside: 0.1919
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: -0.0068
    log_upside: 0.0659
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 12
    wins: 1
    foreseen: 4
    log_gain: -3.0832
    log_upside: 0.0545
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 3
    log_gain: -0.5239
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: channels-last
    trials: 3
    log_gain: -2.0793
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: library-product
    trials: 3
    log_gain: -2.0793
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: pipeline-stages
    trials: 6
    wins: 1
    foreseen: 6
    log_gain: 0.032
    log_upside: 0.0566
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: scaled-float16
    trials: 3
    foreseen: 3
    log_gain: -0.1988
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: tune-block-size
    trials: 12
    wins: 1
    foreseen: 9
    log_gain: -3.0462
    log_upside: 0.019
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: implicit-gemm-conv pipeline-stages
    skill: tune-warps
    trials: 3
    foreseen: 3
    log_gain: -0.4337
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: pipeline-stages
    skill: channels-last
    trials: 3
    log_gain: -2.0793
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: pipeline-stages
    skill: library-product
    trials: 3
    log_gain: -2.0793
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: pipeline-stages
    skill: pipeline-stages
    trials: 6
    wins: 1
    foreseen: 6
    log_gain: 0.032
    log_upside: 0.0566
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: pipeline-stages
    skill: scaled-float16
    trials: 3
    foreseen: 3
    log_gain: -0.1988
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: pipeline-stages
    skill: tune-block-size
    trials: 12
    wins: 1
    foreseen: 9
    log_gain: -3.0462
    log_upside: 0.019
  - state: memory_latency
    kind: convolution epilogue few-channels tf32
    after: pipeline-stages
    skill: tune-warps
    trials: 3
    foreseen: 3
    log_gain: -0.4337
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: cache-hints
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0351
    log_upside: 0.0351
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: channels-last
    trials: 1
    foreseen: 1
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: cuda-graphs
    trials: 1
    log_gain: -0.6931
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: drop-masks
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0293
    log_upside: 0.0293
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    foreseen: 2
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: rows-per-program
    trials: 2
    foreseen: 1
    log_gain: -0.1746
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: tune-warps
    trials: 2
    wins: 1
    foreseen: 1
    log_gain: -0.1148
    log_upside: 0.1323
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product
    skill: cache-hints
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0351
    log_upside: 0.0351
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product
    skill: channels-last
    trials: 1
    foreseen: 1
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product
    skill: cuda-graphs
    trials: 1
    log_gain: -0.6931
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product
    skill: drop-masks
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0293
    log_upside: 0.0293
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product
    skill: implicit-gemm-conv
    trials: 2
    foreseen: 2
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product
    skill: rows-per-program
    trials: 2
    foreseen: 1
    log_gain: -0.1746
  - state: memory_latency
    kind: convolution epilogue heavy reduces tf32 transposed
    after: sum-before-product
    skill: tune-warps
    trials: 2
    wins: 1
    foreseen: 1
    log_gain: -0.1148
    log_upside: 0.1323
  - state: memory_latency
    kind: convolution tf32 transposed
    skill: channels-last
    trials: 3
    foreseen: 2
    log_gain: -0.6348
  - state: memory_latency
    kind: convolution tf32 transposed
    skill: implicit-gemm-conv
    trials: 3
    foreseen: 3
    log_gain: -0.2744
  - state: memory_latency
    kind: convolution tf32 transposed
    skill: pipeline-stages
    trials: 4
    wins: 2
    foreseen: 4
    log_gain: 0.0344
    log_upside: 0.0344
  - state: memory_latency
    kind: convolution tf32 transposed
    skill: tune-block-size
    trials: 9
    wins: 2
    foreseen: 9
    log_gain: -0.3095
    log_upside: 0.1198
  - state: memory_latency
    kind: convolution tf32 transposed
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.1378
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: implicit-gemm-conv
    trials: 1
    foreseen: 1
    log_gain: -0.0177
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0168
    log_upside: 0.0168
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 4
    log_gain: 0.0762
    log_upside: 0.1015
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv tune-block-size
    skill: channels-last
    trials: 1
    foreseen: 1
    log_gain: -0.2394
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv tune-block-size
    skill: implicit-gemm-conv
    trials: 1
    foreseen: 1
    log_gain: -0.1192
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv tune-block-size
    skill: pipeline-stages
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0176
    log_upside: 0.0176
  - state: memory_latency
    kind: convolution tf32 transposed
    after: implicit-gemm-conv tune-block-size
    skill: tune-block-size
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: -0.1877
    log_upside: 0.0183
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size
    skill: channels-last
    trials: 2
    foreseen: 2
    log_gain: -0.497
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size
    skill: implicit-gemm-conv
    trials: 2
    foreseen: 2
    log_gain: -0.2567
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size
    skill: pipeline-stages
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: 0.0176
    log_upside: 0.0176
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size
    skill: tune-block-size
    trials: 5
    wins: 1
    foreseen: 5
    log_gain: -0.3857
    log_upside: 0.0183
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size tune-block-size
    skill: channels-last
    trials: 1
    foreseen: 1
    log_gain: -0.2576
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size tune-block-size
    skill: implicit-gemm-conv
    trials: 1
    foreseen: 1
    log_gain: -0.1375
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size tune-block-size
    skill: pipeline-stages
    trials: 2
    foreseen: 2
  - state: memory_latency
    kind: convolution tf32 transposed
    after: tune-block-size tune-block-size
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.1981
  - state: memory_latency
    kind: matmul fp32
    skill: grouped-tile-order
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0898
    log_upside: 0.0898
  - state: memory_latency
    kind: matmul fp32
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.0503
  - state: memory_latency
    kind: matmul fp32
    skill: tune-block-size
    trials: 2
    wins: 2
    log_gain: 0.7183
    log_upside: 0.7183
  - state: memory_latency
    kind: matmul fp32
    after: split-precision
    skill: grouped-tile-order
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0898
    log_upside: 0.0898
  - state: memory_latency
    kind: matmul fp32
    after: split-precision
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.0503
  - state: memory_latency
    kind: matmul fp32
    after: split-precision
    skill: tune-block-size
    trials: 2
    wins: 2
    log_gain: 0.7183
    log_upside: 0.7183
  - state: memory_latency
    kind: pool
    skill: cache-hints
    trials: 2
    foreseen: 2
    log_gain: -0.2919
  - state: memory_latency
    kind: pool
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 4
    log_gain: -0.0931
    log_upside: 0.0189
  - state: memory_latency
    kind: pool
    skill: tune-warps
    trials: 4
    wins: 1
    foreseen: 4
    log_gain: -0.0792
    log_upside: 0.0145
  - state: memory_latency
    kind: pool
    after: tune-block-size
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.1442
  - state: memory_latency
    kind: pool
    after: tune-block-size
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.0483
  - state: memory_latency
    kind: pool
    after: tune-block-size
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.0305
  - state: memory_latency
    kind: pool
    after: unroll-window
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.1477
  - state: memory_latency
    kind: pool
    after: unroll-window
    skill: tune-block-size
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: -0.0448
    log_upside: 0.0189
  - state: memory_latency
    kind: pool
    after: unroll-window
    skill: tune-warps
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: -0.0487
    log_upside: 0.0145
  - state: memory_latency
    kind: pool
    after: unroll-window tune-block-size
    skill: cache-hints
    trials: 1
    foreseen: 1
    log_gain: -0.1442
  - state: memory_latency
    kind: pool
    after: unroll-window tune-block-size
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.0483
  - state: memory_latency
    kind: pool
    after: unroll-window tune-block-size
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.0305
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: channels-last
    trials: 3
    log_gain: -2.0794
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: cuda-graphs
    trials: 3
    foreseen: 2
    log_gain: -0.1226
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: library-product
    trials: 3
    foreseen: 1
    log_gain: -1.174
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: pipeline-stages
    trials: 8
    wins: 3
    foreseen: 8
    log_gain: 0.0662
    log_upside: 0.1916
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: scaled-float16
    trials: 3
    foreseen: 2
    log_gain: -0.5602
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: tune-block-size
    trials: 9
    wins: 1
    foreseen: 7
    log_gain: -1.0879
    log_upside: 0.165
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: tune-warps
    trials: 3
    wins: 1
    foreseen: 2
    log_gain: -0.2039
    log_upside: 0.1847
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    log_gain: -0.0323
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.2626
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    wins: 2
    foreseen: 3
    log_gain: 0.1748
    log_upside: 0.1748
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.058
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 3
    wins: 1
    foreseen: 2
    log_gain: -0.0763
    log_upside: 0.165
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1847
    log_upside: 0.1847
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv tune-warps
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv tune-warps
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0443
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv tune-warps
    skill: library-product
    trials: 1
    log_gain: -0.4473
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv tune-warps
    skill: pipeline-stages
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: -0.0325
    log_upside: 0.0168
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv tune-warps
    skill: scaled-float16
    trials: 1
    log_gain: -0.2427
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv tune-warps
    skill: tune-block-size
    trials: 3
    foreseen: 2
    log_gain: -0.56
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: implicit-gemm-conv tune-warps
    skill: tune-warps
    trials: 1
    log_gain: -0.1847
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: pipeline-stages
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: pipeline-stages
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0461
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: pipeline-stages
    skill: library-product
    trials: 1
    foreseen: 1
    log_gain: -0.4641
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: pipeline-stages
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.0761
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.2595
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: pipeline-stages
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.4515
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.2039
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0443
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps
    skill: library-product
    trials: 1
    log_gain: -0.4473
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps
    skill: pipeline-stages
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: -0.0325
    log_upside: 0.0168
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps
    skill: scaled-float16
    trials: 1
    log_gain: -0.2427
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps
    skill: tune-block-size
    trials: 3
    foreseen: 2
    log_gain: -0.56
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps
    skill: tune-warps
    trials: 1
    log_gain: -0.1847
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps pipeline-stages
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps pipeline-stages
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0461
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps pipeline-stages
    skill: library-product
    trials: 1
    foreseen: 1
    log_gain: -0.4641
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps pipeline-stages
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.0761
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.2595
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps pipeline-stages
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.4515
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    after: tune-warps pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.2039
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    skill: cache-hints
    trials: 2
    foreseen: 2
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    skill: implicit-gemm-conv
    trials: 2
    log_gain: -0.2032
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    skill: rows-per-program
    trials: 3
    foreseen: 3
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.0209
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    skill: tune-warps
    trials: 4
    foreseen: 4
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    after: channels-last
    skill: cache-hints
    trials: 2
    foreseen: 2
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    after: channels-last
    skill: implicit-gemm-conv
    trials: 2
    log_gain: -0.2032
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    after: channels-last
    skill: rows-per-program
    trials: 3
    foreseen: 3
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    after: channels-last
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.0209
  - state: memory_latency+wasted_work
    kind: convolution 3d epilogue few-channels tf32
    after: channels-last
    skill: tune-warps
    trials: 4
    foreseen: 4
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: channels-last
    trials: 3
    log_gain: -2.0794
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: cuda-graphs
    trials: 2
    foreseen: 2
    log_gain: -0.0413
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: library-product
    trials: 3
    log_gain: -2.0794
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: pipeline-stages
    trials: 9
    wins: 1
    foreseen: 7
    log_gain: -1.4995
    log_upside: 0.142
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: scaled-float16
    trials: 1
    wins: 1
    log_gain: 0.6567
    log_upside: 0.6567
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: tune-block-size
    trials: 5
    wins: 4
    foreseen: 4
    log_gain: 0.5202
    log_upside: 0.5387
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    wins: 1
    foreseen: 1
    log_gain: -0.5831
    log_upside: 0.142
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    wins: 1
    log_gain: 0.6567
    log_upside: 0.6567
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 2
    wins: 2
    foreseen: 1
    log_gain: 0.3994
    log_upside: 0.3994
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: cuda-graphs
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.4922
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-block-size
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.1393
    log_upside: 0.1393
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: cuda-graphs
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.4922
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: tune-block-size
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.1393
    log_upside: 0.1393
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16 tune-block-size
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16 tune-block-size
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0413
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16 tune-block-size
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16 tune-block-size
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.4242
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: scaled-float16 tune-block-size
    skill: tune-block-size
    trials: 1
    foreseen: 1
    log_gain: -0.0185
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: tune-block-size
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: tune-block-size
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0413
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: tune-block-size
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: tune-block-size
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.4242
  - state: mixed_memory_compute
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    after: tune-block-size
    skill: tune-block-size
    trials: 1
    foreseen: 1
    log_gain: -0.0185
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    skill: library-product
    trials: 4
    log_gain: -2.7724
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    skill: pipeline-stages
    trials: 8
    foreseen: 4
    log_gain: -2.0187
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    skill: tune-block-size
    trials: 8
    foreseen: 8
    log_gain: -1.9509
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    after: precompute-from-weights
    skill: library-product
    trials: 4
    log_gain: -2.7724
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    after: precompute-from-weights
    skill: pipeline-stages
    trials: 8
    foreseen: 4
    log_gain: -2.0187
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    after: precompute-from-weights
    skill: tune-block-size
    trials: 8
    foreseen: 8
    log_gain: -1.9509
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    after: split-precision precompute-from-weights
    skill: library-product
    trials: 4
    log_gain: -2.7724
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    after: split-precision precompute-from-weights
    skill: pipeline-stages
    trials: 8
    foreseen: 4
    log_gain: -2.0187
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy
    after: split-precision precompute-from-weights
    skill: tune-block-size
    trials: 8
    foreseen: 8
    log_gain: -1.9509
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: cuda-graphs
    trials: 2
    foreseen: 1
    log_gain: -0.09
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: library-product
    trials: 3
    log_gain: -1.76
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: pipeline-stages
    trials: 7
    foreseen: 4
    log_gain: -1.4983
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: precompute-from-weights
    trials: 1
    wins: 1
    log_gain: 0.7864
    log_upside: 0.7864
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: rows-per-program
    trials: 1
    foreseen: 1
    log_gain: -0.0363
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-block-size
    trials: 7
    foreseen: 6
    log_gain: -1.2624
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: cuda-graphs
    trials: 2
    foreseen: 1
    log_gain: -0.09
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: library-product
    trials: 2
    log_gain: -1.3862
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: pipeline-stages
    trials: 4
    foreseen: 3
    log_gain: -1.0919
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: rows-per-program
    trials: 1
    foreseen: 1
    log_gain: -0.0363
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: tune-block-size
    trials: 5
    foreseen: 4
    log_gain: -1.2145
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: precompute-from-weights
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: library-product
    trials: 1
    log_gain: -0.3738
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: pipeline-stages
    trials: 3
    foreseen: 1
    log_gain: -0.4064
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: precompute-from-weights
    trials: 1
    wins: 1
    log_gain: 0.7864
    log_upside: 0.7864
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.0479
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: cuda-graphs
    trials: 2
    foreseen: 1
    log_gain: -0.09
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: library-product
    trials: 2
    log_gain: -1.3862
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: pipeline-stages
    trials: 4
    foreseen: 3
    log_gain: -1.0919
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: rows-per-program
    trials: 1
    foreseen: 1
    log_gain: -0.0363
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: tune-block-size
    trials: 5
    foreseen: 4
    log_gain: -1.2145
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision precompute-from-weights
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    skill: cuda-graphs
    trials: 3
    foreseen: 3
    log_gain: -0.2056
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    skill: grouped-tile-order
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    skill: library-product
    trials: 3
    log_gain: -2.0793
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    skill: one-pass-variance
    trials: 2
    foreseen: 2
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    skill: pipeline-stages
    trials: 6
    foreseen: 4
    log_gain: -1.3915
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    skill: precompute-from-weights
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    skill: tune-block-size
    trials: 6
    foreseen: 6
    log_gain: -1.2816
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: one-pass-variance
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.1003
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: one-pass-variance
    skill: grouped-tile-order
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: one-pass-variance
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: one-pass-variance
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.4307
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: one-pass-variance
    skill: precompute-from-weights
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: one-pass-variance
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.3878
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: precompute-from-weights
    skill: cuda-graphs
    trials: 2
    foreseen: 2
    log_gain: -0.1053
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: precompute-from-weights
    skill: library-product
    trials: 2
    log_gain: -1.3862
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: precompute-from-weights
    skill: one-pass-variance
    trials: 2
    foreseen: 2
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: precompute-from-weights
    skill: pipeline-stages
    trials: 4
    foreseen: 2
    log_gain: -0.9608
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: precompute-from-weights
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.8938
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision one-pass-variance
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.1003
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision one-pass-variance
    skill: grouped-tile-order
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision one-pass-variance
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision one-pass-variance
    skill: pipeline-stages
    trials: 2
    foreseen: 2
    log_gain: -0.4307
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision one-pass-variance
    skill: precompute-from-weights
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision one-pass-variance
    skill: tune-block-size
    trials: 2
    foreseen: 2
    log_gain: -0.3878
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision precompute-from-weights
    skill: cuda-graphs
    trials: 2
    foreseen: 2
    log_gain: -0.1053
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision precompute-from-weights
    skill: library-product
    trials: 2
    log_gain: -1.3862
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision precompute-from-weights
    skill: one-pass-variance
    trials: 2
    foreseen: 2
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision precompute-from-weights
    skill: pipeline-stages
    trials: 4
    foreseen: 2
    log_gain: -0.9608
  - state: mixed_memory_compute
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision precompute-from-weights
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.8938
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    skill: channels-last
    trials: 2
    log_gain: -0.2919
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    skill: cuda-graphs
    trials: 1
    log_gain: -0.489
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    skill: library-product
    trials: 2
    log_gain: -0.7947
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    skill: pipeline-stages
    trials: 6
    wins: 1
    foreseen: 6
    log_gain: -0.1977
    log_upside: 0.0523
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2076
    log_upside: 0.2076
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    skill: tune-block-size
    trials: 8
    foreseen: 6
    log_gain: -1.1622
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.0232
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.0421
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.2936
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: -0.1043
    log_upside: 0.0523
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2076
    log_upside: 0.2076
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 4
    foreseen: 2
    log_gain: -0.6151
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0232
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.2497
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.489
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv scaled-float16
    skill: library-product
    trials: 1
    log_gain: -0.5012
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.0934
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv scaled-float16
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.5472
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: implicit-gemm-conv scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.2497
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.489
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: scaled-float16
    skill: library-product
    trials: 1
    log_gain: -0.5012
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.0934
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: scaled-float16
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.5472
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution epilogue tf32
    after: scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    skill: channels-last
    trials: 2
    log_gain: -0.7672
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    skill: cuda-graphs
    trials: 1
    log_gain: -0.5712
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    skill: pipeline-stages
    trials: 6
    foreseen: 5
    log_gain: -0.4173
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2639
    log_upside: 0.2639
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    skill: tune-block-size
    trials: 8
    foreseen: 7
    log_gain: -1.4023
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    skill: tune-warps
    trials: 2
    foreseen: 2
    log_gain: -0.1079
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.2516
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 2
    log_gain: -0.1811
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2639
    log_upside: 0.2639
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 4
    foreseen: 3
    log_gain: -0.6624
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0485
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.5156
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.5712
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.2362
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.7398
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0594
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.5156
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.5712
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.2362
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: scaled-float16
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.7398
  - state: mixed_memory_compute+memory_latency+wasted_work
    kind: convolution tf32 transposed
    after: scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0594
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: channels-last
    trials: 2
    log_gain: -1.3863
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: cuda-graphs
    trials: 2
    foreseen: 1
    log_gain: -0.3296
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: library-product
    trials: 2
    log_gain: -1.3863
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: pipeline-stages
    trials: 6
    foreseen: 5
    log_gain: -0.5666
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1376
    log_upside: 0.1376
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: tune-block-size
    trials: 6
    foreseen: 5
    log_gain: -0.5894
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: tune-warps
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.0662
    log_upside: 0.0662
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    log_gain: -0.1631
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 2
    log_gain: -0.3485
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1376
    log_upside: 0.1376
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 3
    foreseen: 2
    log_gain: -0.3355
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0209
    log_upside: 0.0209
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.1665
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.2181
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.2539
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-warps
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0452
    log_upside: 0.0452
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.1665
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.2181
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: tune-block-size
    trials: 3
    foreseen: 3
    log_gain: -0.2539
  - state: mixed_memory_compute+wasted_work
    kind: convolution epilogue heavy reduces strided tf32 transposed
    after: scaled-float16
    skill: tune-warps
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0452
    log_upside: 0.0452
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    skill: channels-last
    trials: 2
    log_gain: -0.7276
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    skill: cuda-graphs
    trials: 1
    log_gain: -0.4006
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    skill: pipeline-stages
    trials: 6
    foreseen: 4
    log_gain: -0.5485
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.3335
    log_upside: 0.3335
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    skill: tune-block-size
    trials: 8
    wins: 1
    foreseen: 4
    log_gain: -1.5535
    log_upside: 0.0692
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    skill: tune-warps
    trials: 2
    foreseen: 2
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.2465
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 1
    log_gain: -0.5485
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.3335
    log_upside: 0.3335
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 4
    foreseen: 2
    log_gain: -0.8335
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.4811
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.4006
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.72
    log_upside: 0.0692
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: channels-last
    trials: 1
    log_gain: -0.4811
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: cuda-graphs
    trials: 1
    log_gain: -0.4006
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: pipeline-stages
    trials: 3
    foreseen: 3
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.72
    log_upside: 0.0692
  - state: mixed_memory_compute+wasted_work
    kind: convolution heavy tf32 transposed
    after: scaled-float16
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    skill: library-product
    trials: 4
    log_gain: -2.7724
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    skill: pipeline-stages
    trials: 8
    foreseen: 4
    log_gain: -1.6534
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    skill: precompute-from-weights
    trials: 4
    wins: 4
    foreseen: 4
    log_gain: 0.8892
    log_upside: 0.8892
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    skill: tune-block-size
    trials: 8
    foreseen: 3
    log_gain: -1.5748
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    after: split-precision
    skill: library-product
    trials: 4
    log_gain: -2.7724
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    after: split-precision
    skill: pipeline-stages
    trials: 8
    foreseen: 4
    log_gain: -1.6534
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    after: split-precision
    skill: precompute-from-weights
    trials: 4
    wins: 4
    foreseen: 4
    log_gain: 0.8892
    log_upside: 0.8892
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy
    after: split-precision
    skill: tune-block-size
    trials: 8
    foreseen: 3
    log_gain: -1.5748
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: cuda-graphs
    trials: 1
    log_gain: -0.054
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: pipeline-stages
    trials: 2
    foreseen: 1
    log_gain: -0.4052
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: precompute-from-weights
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2057
    log_upside: 0.2057
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    skill: tune-block-size
    trials: 2
    foreseen: 1
    log_gain: -0.3791
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: cuda-graphs
    trials: 1
    log_gain: -0.054
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: pipeline-stages
    trials: 2
    foreseen: 1
    log_gain: -0.4052
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: precompute-from-weights
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2057
    log_upside: 0.2057
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces
    after: split-precision
    skill: tune-block-size
    trials: 2
    foreseen: 1
    log_gain: -0.3791
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    skill: cuda-graphs
    trials: 3
    log_gain: -0.1808
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    skill: grouped-tile-order
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    skill: library-product
    trials: 3
    log_gain: -2.0793
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    skill: one-pass-variance
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: 0.0277
    log_upside: 0.0277
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    skill: pipeline-stages
    trials: 6
    foreseen: 3
    log_gain: -1.2259
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    skill: precompute-from-weights
    trials: 3
    wins: 2
    foreseen: 3
    log_gain: 0.425
    log_upside: 0.425
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    skill: tune-block-size
    trials: 6
    foreseen: 6
    log_gain: -1.1152
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision
    skill: cuda-graphs
    trials: 3
    log_gain: -0.1808
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision
    skill: grouped-tile-order
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision
    skill: library-product
    trials: 3
    log_gain: -2.0793
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision
    skill: one-pass-variance
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: 0.0277
    log_upside: 0.0277
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision
    skill: pipeline-stages
    trials: 6
    foreseen: 3
    log_gain: -1.2259
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision
    skill: precompute-from-weights
    trials: 3
    wins: 2
    foreseen: 3
    log_gain: 0.425
    log_upside: 0.425
  - state: mixed_memory_compute+wasted_work
    kind: matmul epilogue fp32 heavy reduces strided
    after: split-precision
    skill: tune-block-size
    trials: 6
    foreseen: 6
    log_gain: -1.1152
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    skill: cuda-graphs
    trials: 1
    log_gain: -0.1693
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    skill: grouped-tile-order
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    skill: pipeline-stages
    trials: 4
    foreseen: 2
    log_gain: -0.6974
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    skill: tune-block-size
    trials: 4
    foreseen: 3
    log_gain: -0.6663
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    after: split-precision
    skill: cuda-graphs
    trials: 1
    log_gain: -0.1693
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    after: split-precision
    skill: grouped-tile-order
    trials: 1
    foreseen: 1
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    after: split-precision
    skill: pipeline-stages
    trials: 4
    foreseen: 2
    log_gain: -0.6974
  - state: mixed_memory_compute+wasted_work
    kind: matmul fp32 heavy
    after: split-precision
    skill: tune-block-size
    trials: 4
    foreseen: 3
    log_gain: -0.6663
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: channels-last
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2068
    log_upside: 0.2068
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: epilogue-fusion
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2949
    log_upside: 0.2949
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    foreseen: 1
    log_gain: 0.5189
    log_upside: 0.5189
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 0.6668
    log_upside: 0.6668
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: epilogue-fusion
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.3986
    log_upside: 0.3986
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 3.8333
    log_upside: 3.8333
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 0.6493
    log_upside: 0.6493
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: epilogue-fusion
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1372
    log_upside: 0.1372
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 2.3791
    log_upside: 2.3791
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: channels-last
    trials: 1
    foreseen: 1
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: epilogue-fusion
    trials: 1
    wins: 1
    log_gain: 0.5128
    log_upside: 0.5128
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 1.527
    log_upside: 1.527
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 1.2558
    log_upside: 1.2558
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: epilogue-fusion
    trials: 1
    wins: 1
    log_gain: 0.9349
    log_upside: 0.9349
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 3.0611
    log_upside: 3.0611
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels tf32
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 0.9076
    log_upside: 0.9076
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels tf32
    skill: epilogue-fusion
    trials: 1
    wins: 1
    log_gain: 0.5436
    log_upside: 0.5436
  - state: no_kernel_yet
    kind: convolution 3d epilogue few-channels tf32
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 1.612
    log_upside: 1.612
  - state: no_kernel_yet
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: channels-last
    trials: 1
    foreseen: 1
  - state: no_kernel_yet
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: epilogue-fusion
    trials: 1
    wins: 1
    log_gain: 0.0212
    log_upside: 0.0212
  - state: no_kernel_yet
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 4.1589
    log_upside: 4.1589
  - state: no_kernel_yet
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 1.0357
    log_upside: 1.0357
  - state: no_kernel_yet
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: epilogue-fusion
    trials: 1
    wins: 1
    log_gain: 1.5174
    log_upside: 1.5174
  - state: no_kernel_yet
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 3.1934
    log_upside: 3.1934
  - state: no_kernel_yet
    kind: convolution 3d few-channels tf32
    skill: channels-last
    trials: 2
    wins: 1
    foreseen: 1
    log_gain: 1.017
    log_upside: 1.017
  - state: no_kernel_yet
    kind: convolution 3d few-channels tf32
    skill: implicit-gemm-conv
    trials: 4
    wins: 4
    foreseen: 1
    log_gain: 3.6678
    log_upside: 3.6678
  - state: no_kernel_yet
    kind: convolution 3d tf32 transposed
    skill: channels-last
    trials: 1
    log_gain: -0.1699
  - state: no_kernel_yet
    kind: convolution 3d tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 3.578
    log_upside: 3.578
  - state: no_kernel_yet
    kind: convolution depthwise tf32
    skill: unroll-window
    trials: 1
    wins: 1
    log_gain: 1.0298
    log_upside: 1.0298
  - state: no_kernel_yet
    kind: convolution epilogue few-channels reduces tf32
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: no_kernel_yet
    kind: convolution epilogue few-channels reduces tf32
    skill: epilogue-fusion
    trials: 1
    wins: 1
    log_gain: 0.5084
    log_upside: 0.5084
  - state: no_kernel_yet
    kind: convolution epilogue few-channels reduces tf32
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 1.5974
    log_upside: 1.5974
  - state: no_kernel_yet
    kind: convolution epilogue few-channels tf32
    skill: channels-last
    trials: 3
    wins: 3
    log_gain: 2.9479
    log_upside: 2.9479
  - state: no_kernel_yet
    kind: convolution epilogue few-channels tf32
    skill: epilogue-fusion
    trials: 3
    wins: 3
    log_gain: 2.4023
    log_upside: 2.4023
  - state: no_kernel_yet
    kind: convolution epilogue few-channels tf32
    skill: implicit-gemm-conv
    trials: 6
    wins: 6
    log_gain: 9.0308
    log_upside: 9.0308
  - state: no_kernel_yet
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 0.8266
    log_upside: 0.8266
  - state: no_kernel_yet
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: epilogue-fusion
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.3724
    log_upside: 0.3724
  - state: no_kernel_yet
    kind: convolution epilogue heavy reduces strided tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 2.4711
    log_upside: 2.4711
  - state: no_kernel_yet
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 0.7337
    log_upside: 0.7337
  - state: no_kernel_yet
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: epilogue-fusion
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2692
    log_upside: 0.2692
  - state: no_kernel_yet
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: implicit-gemm-conv
    trials: 2
    wins: 1
    foreseen: 1
    log_gain: 0.2196
    log_upside: 0.5692
  - state: no_kernel_yet
    kind: convolution epilogue heavy reduces tf32 transposed
    skill: sum-before-product
    trials: 1
    wins: 1
    log_gain: 2.0794
    log_upside: 2.0794
  - state: no_kernel_yet
    kind: convolution epilogue tf32
    skill: channels-last
    trials: 1
    wins: 1
    log_gain: 0.7659
    log_upside: 0.7659
  - state: no_kernel_yet
    kind: convolution epilogue tf32
    skill: epilogue-fusion
    trials: 1
    wins: 1
    log_gain: 0.5145
    log_upside: 0.5145
  - state: no_kernel_yet
    kind: convolution epilogue tf32
    skill: implicit-gemm-conv
    trials: 2
    wins: 2
    log_gain: 0.9886
    log_upside: 0.9886
  - state: no_kernel_yet
    kind: convolution heavy tf32 transposed
    skill: channels-last
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.0226
    log_upside: 0.0226
  - state: no_kernel_yet
    kind: convolution heavy tf32 transposed
    skill: implicit-gemm-conv
    trials: 4
    wins: 2
    foreseen: 1
    log_gain: -0.7535
    log_upside: 0.4029
  - state: no_kernel_yet
    kind: convolution tf32 transposed
    skill: channels-last
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.0342
    log_upside: 0.0342
  - state: no_kernel_yet
    kind: convolution tf32 transposed
    skill: implicit-gemm-conv
    trials: 4
    wins: 3
    foreseen: 1
    log_gain: 0.1303
    log_upside: 0.5552
  - state: no_kernel_yet
    kind: matmul epilogue fp32 heavy
    skill: epilogue-fusion
    trials: 4
    wins: 2
    foreseen: 1
    log_gain: 0.0571
    log_upside: 0.0571
  - state: no_kernel_yet
    kind: matmul epilogue fp32 heavy
    skill: split-precision
    trials: 4
    wins: 4
    log_gain: 4.4891
    log_upside: 4.4891
  - state: no_kernel_yet
    kind: matmul epilogue fp32 heavy reduces
    skill: epilogue-fusion
    trials: 4
    wins: 3
    log_gain: 0.0696
    log_upside: 0.0696
  - state: no_kernel_yet
    kind: matmul epilogue fp32 heavy reduces
    skill: split-precision
    trials: 4
    wins: 4
    foreseen: 1
    log_gain: 3.8006
    log_upside: 3.8006
  - state: no_kernel_yet
    kind: matmul epilogue fp32 heavy reduces
    skill: sum-before-product
    trials: 2
    wins: 2
    log_gain: 4.1588
    log_upside: 4.1588
  - state: no_kernel_yet
    kind: matmul epilogue fp32 heavy reduces strided
    skill: epilogue-fusion
    trials: 3
    wins: 3
    log_gain: 0.0474
    log_upside: 0.0474
  - state: no_kernel_yet
    kind: matmul epilogue fp32 heavy reduces strided
    skill: split-precision
    trials: 3
    wins: 3
    foreseen: 2
    log_gain: 3.3567
    log_upside: 3.3567
  - state: no_kernel_yet
    kind: matmul fp32
    skill: split-precision
    trials: 1
    wins: 1
    log_gain: 0.0404
    log_upside: 0.0404
  - state: no_kernel_yet
    kind: matmul fp32 heavy
    skill: split-precision
    trials: 3
    wins: 2
    log_gain: 1.4015
    log_upside: 1.8106
  - state: no_kernel_yet
    kind: pointwise
    skill: fuse-pointwise
    trials: 3
    wins: 1
    log_gain: 0.2426
    log_upside: 0.2426
  - state: no_kernel_yet
    kind: pool
    skill: unroll-window
    trials: 1
    wins: 1
    log_gain: 1.1551
    log_upside: 1.1551
  - state: no_kernel_yet
    kind: reduction reduces
    skill: fuse-reduction
    trials: 3
    wins: 3
    foreseen: 2
    log_gain: 2.5276
    log_upside: 2.5276
  - state: no_kernel_yet
    kind: scan
    skill: chunked-scan
    trials: 1
    wins: 1
    log_gain: 0.9832
    log_upside: 0.9832
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: cuda-graphs
    trials: 1
    log_gain: -0.1297
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.1686
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: scaled-float16
    trials: 1
    log_gain: -0.139
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: tune-block-size
    trials: 3
    foreseen: 1
    log_gain: -1.0252
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    skill: tune-warps
    trials: 1
    log_gain: -0.3009
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    log_gain: -0.1297
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.1686
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    log_gain: -0.139
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 3
    foreseen: 1
    log_gain: -1.0252
  - state: unexplained_own_product
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    log_gain: -0.3009
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    skill: pipeline-stages
    trials: 9
    foreseen: 9
    log_gain: -0.9317
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    skill: tune-block-size
    trials: 9
    wins: 2
    foreseen: 3
    log_gain: -2.1839
    log_upside: 0.5007
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0787
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: split-precision
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.2331
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: split-precision
    skill: tune-block-size
    trials: 2
    wins: 1
    log_gain: 0.0267
    log_upside: 0.4174
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: split-precision tune-block-size
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.2965
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: split-precision tune-block-size
    skill: tune-block-size
    trials: 5
    wins: 1
    foreseen: 2
    log_gain: -1.6168
    log_upside: 0.0833
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: split-precision tune-block-size
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0787
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: tune-block-size
    skill: pipeline-stages
    trials: 6
    foreseen: 6
    log_gain: -0.6986
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: tune-block-size
    skill: tune-block-size
    trials: 7
    wins: 1
    foreseen: 3
    log_gain: -2.2106
    log_upside: 0.0833
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: tune-block-size
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0787
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: tune-block-size tune-block-size
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.4021
  - state: unexplained_own_product
    kind: matmul fp32 heavy
    after: tune-block-size tune-block-size
    skill: tune-block-size
    trials: 2
    foreseen: 1
    log_gain: -0.5938
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: channels-last
    trials: 1
    log_gain: -0.13
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: cuda-graphs
    trials: 1
    log_gain: -0.0413
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: library-product
    trials: 1
    log_gain: -0.0419
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.143
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: rows-per-program
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.0422
    log_upside: 0.0422
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: scaled-float16
    trials: 1
    log_gain: -0.042
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.6275
    log_upside: 0.0955
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    skill: tune-warps
    trials: 3
    wins: 1
    foreseen: 2
    log_gain: -0.3177
    log_upside: 0.0195
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: cache-hints
    trials: 1
    foreseen: 1
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.13
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    log_gain: -0.0413
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.0419
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.143
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: rows-per-program
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.0422
    log_upside: 0.0422
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    log_gain: -0.042
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.6275
    log_upside: 0.0955
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 3
    wins: 1
    foreseen: 2
    log_gain: -0.3177
    log_upside: 0.0195
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: cache-hints
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.0161
    log_upside: 0.0161
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: channels-last
    trials: 1
    log_gain: -0.6115
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: cuda-graphs
    trials: 1
    log_gain: -0.0445
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0632
    log_upside: 0.0632
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.0287
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: rows-per-program
    trials: 2
    foreseen: 2
    log_gain: -0.0397
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: scaled-float16
    trials: 1
    log_gain: -0.0294
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: tune-block-size
    trials: 7
    wins: 1
    foreseen: 7
    log_gain: -0.0528
    log_upside: 0.0187
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    skill: tune-warps
    trials: 5
    foreseen: 5
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: cache-hints
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.0161
    log_upside: 0.0161
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6115
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    log_gain: -0.0445
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0632
    log_upside: 0.0632
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.0287
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: rows-per-program
    trials: 2
    foreseen: 2
    log_gain: -0.0397
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    log_gain: -0.0294
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 7
    wins: 1
    foreseen: 7
    log_gain: -0.0528
    log_upside: 0.0187
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 5
    foreseen: 5
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: channels-last
    trials: 2
    log_gain: -1.3606
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: cuda-graphs
    trials: 2
    foreseen: 1
    log_gain: -0.1307
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: library-product
    trials: 2
    foreseen: 1
    log_gain: -0.4019
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: pipeline-stages
    trials: 6
    wins: 1
    foreseen: 5
    log_gain: -0.4608
    log_upside: 0.0304
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: scaled-float16
    trials: 2
    foreseen: 1
    log_gain: -0.1043
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: tune-block-size
    trials: 8
    wins: 1
    foreseen: 8
    log_gain: -0.6179
    log_upside: 0.0293
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    skill: tune-warps
    trials: 2
    wins: 1
    foreseen: 2
    log_gain: 0.004
    log_upside: 0.0225
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6675
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    log_gain: -0.0664
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.1858
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    wins: 1
    foreseen: 3
    log_gain: -0.0945
    log_upside: 0.0304
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    log_gain: -0.037
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 4
    log_gain: -0.1196
    log_upside: 0.0293
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.0225
    log_upside: 0.0225
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0643
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: library-product
    trials: 1
    foreseen: 1
    log_gain: -0.2161
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: pipeline-stages
    trials: 3
    foreseen: 2
    log_gain: -0.3663
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.0673
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.4982
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: implicit-gemm-conv pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0185
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: pipeline-stages
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: pipeline-stages
    skill: cuda-graphs
    trials: 1
    foreseen: 1
    log_gain: -0.0643
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: pipeline-stages
    skill: library-product
    trials: 1
    foreseen: 1
    log_gain: -0.2161
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: pipeline-stages
    skill: pipeline-stages
    trials: 3
    foreseen: 2
    log_gain: -0.3663
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: pipeline-stages
    skill: scaled-float16
    trials: 1
    foreseen: 1
    log_gain: -0.0673
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: pipeline-stages
    skill: tune-block-size
    trials: 4
    foreseen: 4
    log_gain: -0.4982
  - state: unexplained_own_product+wasted_work
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    after: pipeline-stages
    skill: tune-warps
    trials: 1
    foreseen: 1
    log_gain: -0.0185
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    skill: channels-last
    trials: 1
    log_gain: -0.1259
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.1071
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.3552
    log_upside: 0.3552
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.7095
    log_upside: 0.0542
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.1259
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.1071
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.3552
    log_upside: 0.3552
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 4
    wins: 1
    foreseen: 2
    log_gain: -0.7095
    log_upside: 0.0542
  - state: unexplained_own_product+wasted_work
    kind: convolution heavy tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 1
    foreseen: 1
  - state: wasted_work
    kind: reduction reduces
    skill: cache-hints
    trials: 3
    foreseen: 3
  - state: wasted_work
    kind: reduction reduces
    skill: cuda-graphs
    trials: 1
    log_gain: -0.6912
  - state: wasted_work
    kind: reduction reduces
    skill: drop-masks
    trials: 3
    foreseen: 3
  - state: wasted_work
    kind: reduction reduces
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2831
    log_upside: 0.2831
  - state: wasted_work
    kind: reduction reduces
    skill: rows-per-program
    trials: 2
    foreseen: 2
  - state: wasted_work
    kind: reduction reduces
    skill: split-reduction
    trials: 2
    foreseen: 2
  - state: wasted_work
    kind: reduction reduces
    skill: tune-block-size
    trials: 6
    foreseen: 6
    log_gain: -0.015
  - state: wasted_work
    kind: reduction reduces
    skill: tune-warps
    trials: 6
    foreseen: 6
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: cache-hints
    trials: 3
    foreseen: 3
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: cuda-graphs
    trials: 1
    log_gain: -0.6912
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: drop-masks
    trials: 3
    foreseen: 3
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.2831
    log_upside: 0.2831
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: rows-per-program
    trials: 2
    foreseen: 2
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: split-reduction
    trials: 2
    foreseen: 2
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: tune-block-size
    trials: 6
    foreseen: 6
    log_gain: -0.015
  - state: wasted_work
    kind: reduction reduces
    after: fuse-reduction
    skill: tune-warps
    trials: 6
    foreseen: 6
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: cache-hints
    trials: 2
    foreseen: 2
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: channels-last
    trials: 1
    log_gain: -0.2992
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: cuda-graphs
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: implicit-gemm-conv
    trials: 1
    log_gain: -0.049
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: library-product
    trials: 1
    log_gain: -0.6202
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1885
    log_upside: 0.1885
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: pipeline-stages
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: rows-per-program
    trials: 2
    foreseen: 2
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: split-reduction
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.0628
    log_upside: 0.0628
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: tune-block-size
    trials: 7
    wins: 4
    foreseen: 7
    log_gain: -0.0742
    log_upside: 0.0965
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    skill: tune-warps
    trials: 5
    wins: 3
    foreseen: 5
    log_gain: -0.0636
    log_upside: 0.0759
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: cache-hints
    trials: 2
    foreseen: 2
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.2992
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: implicit-gemm-conv
    trials: 1
    log_gain: -0.049
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.6202
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.1885
    log_upside: 0.1885
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: rows-per-program
    trials: 2
    foreseen: 2
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: split-reduction
    trials: 2
    wins: 2
    foreseen: 2
    log_gain: 0.0628
    log_upside: 0.0628
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 7
    wins: 4
    foreseen: 7
    log_gain: -0.0742
    log_upside: 0.0965
  - state: wasted_work+memory_latency
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 5
    wins: 3
    foreseen: 5
    log_gain: -0.0636
    log_upside: 0.0759
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: cache-hints
    trials: 2
    foreseen: 2
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: cuda-graphs
    trials: 1
    log_gain: -0.283
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: library-product
    trials: 1
    log_gain: -0.3964
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.158
    log_upside: 0.158
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.0493
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: rows-per-program
    trials: 3
    foreseen: 3
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: scaled-float16
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: tune-block-size
    trials: 7
    foreseen: 6
    log_gain: -0.529
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    skill: tune-warps
    trials: 5
    foreseen: 5
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: cache-hints
    trials: 2
    foreseen: 2
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: channels-last
    trials: 1
    log_gain: -0.6931
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: cuda-graphs
    trials: 1
    log_gain: -0.283
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: drop-masks
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: library-product
    trials: 1
    log_gain: -0.3964
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: one-pass-variance
    trials: 1
    wins: 1
    foreseen: 1
    log_gain: 0.158
    log_upside: 0.158
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: pipeline-stages
    trials: 3
    foreseen: 3
    log_gain: -0.0493
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: rows-per-program
    trials: 3
    foreseen: 3
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: scaled-float16
    trials: 1
    foreseen: 1
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: tune-block-size
    trials: 7
    foreseen: 6
    log_gain: -0.529
  - state: wasted_work+memory_latency+poor_caching
    kind: convolution epilogue few-channels reduces tf32
    after: implicit-gemm-conv
    skill: tune-warps
    trials: 5
    foreseen: 5
  ways:
  - skill: cache-hints
    way: hint pointwise each=8
    kind: pointwise
    trials: 3
  - skill: cache-hints
    way: hint pointwise each=8
    kind: reduction reduces
  - skill: cache-hints
    way: hint reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.0363
    log_upside: 0.0363
  - skill: cache-hints
    way: hint reduction each=16
    kind: matmul epilogue fp32 heavy reduces
  - skill: cache-hints
    way: hint reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    trials: 2
    wins: 1
  - skill: cache-hints
    way: hint reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: cache-hints
    way: hint reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
  - skill: cache-hints
    way: hint reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.3094
    log_upside: 0.3094
  - skill: cache-hints
    way: hint reduction each=16 looped
    kind: reduction reduces
    log_gain: -0.0332
  - skill: cache-hints
    way: hint reduction each=16 looped ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: cache-hints
    way: hint reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    wins: 1
    log_gain: 0.1173
    log_upside: 0.1173
  - skill: cache-hints
    way: hint reduction each=32
    kind: convolution epilogue heavy reduces tf32 transposed
  - skill: cache-hints
    way: hint reduction each=32
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
  - skill: cache-hints
    way: hint reduction each=32 strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
  - skill: cache-hints
    way: hint scan each=16 looped
    kind: scan
  - skill: cache-hints
    way: hint scan each=32
    kind: scan
    log_gain: -0.0351
  - skill: cache-hints
    way: hint transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    trials: 2
    wins: 2
  - skill: cache-hints
    way: hint transpose each=16 strided ragged
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
  - skill: cache-hints
    way: hint window each=4 ragged
    kind: convolution depthwise tf32
    log_gain: -0.0591
  - skill: cache-hints
    way: hint window each=4 ragged
    kind: pool
    log_gain: -0.1477
  - skill: cache-hints
    way: hint window each=8 ragged
    kind: convolution depthwise tf32
    log_gain: -0.069
  - skill: cache-hints
    way: hint window each=8 ragged
    kind: pool
    log_gain: -0.1442
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.2465
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.6931
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.58
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.6931
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.6115
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    trials: 2
    log_gain: -1.3863
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.6931
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    trials: 3
    log_gain: -2.0794
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1259
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.13
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.6931
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.4811
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -1.3606
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    trials: 3
    log_gain: -1.8046
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.0421
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.2516
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    trials: 3
    log_gain: -2.0179
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 6
    log_gain: -4.1297
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.2497
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.5156
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.6931
  - skill: channels-last
    way: channels-last product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    trials: 2
    log_gain: -1.3863
  - skill: channels-last
    way: channels-last product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    log_gain: -0.2992
  - skill: channels-last
    way: channels-last product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    trials: 3
    log_gain: -0.6348
  - skill: channels-last
    way: channels-last reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -0.1323
  - skill: channels-last
    way: first-channels-last reduction each=16
    kind: convolution 3d epilogue few-channels reduces small strided tf32
  - skill: channels-last
    way: first-channels-last reduction each=16
    kind: convolution epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.8266
    log_upside: 0.8266
  - skill: channels-last
    way: first-channels-last reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.6931
  - skill: channels-last
    way: first-channels-last reduction each=16 few-programs looped strided
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    wins: 1
    log_gain: 1.2558
    log_upside: 1.2558
  - skill: channels-last
    way: first-channels-last reduction each=16 few-programs looped strided ragged
    kind: convolution epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.7337
    log_upside: 0.7337
  - skill: channels-last
    way: first-channels-last reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    wins: 1
    log_gain: 0.6493
    log_upside: 0.6493
  - skill: channels-last
    way: first-channels-last reduction each=32 strided
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 1.0357
    log_upside: 1.0357
  - skill: channels-last
    way: first-channels-last reduction each=32 strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    wins: 1
    log_gain: 0.2068
    log_upside: 0.2068
  - skill: channels-last
    way: first-channels-last transpose each=16 strided
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 1.017
    log_upside: 1.017
  - skill: channels-last
    way: first-channels-last transpose each=16 strided
    kind: convolution 3d tf32 transposed
    log_gain: -0.1699
  - skill: channels-last
    way: first-channels-last transpose each=16 strided
    kind: convolution epilogue tf32
    wins: 1
    log_gain: 0.7659
    log_upside: 0.7659
  - skill: channels-last
    way: first-channels-last transpose each=16 strided
    kind: convolution heavy tf32 transposed
    wins: 1
    log_gain: 0.0226
    log_upside: 0.0226
  - skill: channels-last
    way: first-channels-last transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    wins: 1
    log_gain: 0.9076
    log_upside: 0.9076
  - skill: channels-last
    way: first-channels-last transpose each=16 strided ragged
    kind: convolution 3d few-channels tf32
  - skill: channels-last
    way: first-channels-last transpose each=16 strided ragged
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 3
    log_gain: 2.9479
    log_upside: 2.9479
  - skill: channels-last
    way: first-channels-last transpose each=16 strided ragged
    kind: convolution heavy tf32 transposed
  - skill: channels-last
    way: first-channels-last transpose each=16 strided ragged
    kind: convolution tf32 transposed
    trials: 2
    wins: 1
    log_gain: 0.0342
    log_upside: 0.0342
  - skill: channels-last
    way: first-channels-last window each=8 few-programs
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
  - skill: channels-last
    way: first-channels-last window each=8 few-programs looped strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    wins: 1
    log_gain: 0.6668
    log_upside: 0.6668
  - skill: chunked-scan
    way: first-fusion scan each=16 looped
    kind: scan
    wins: 1
    log_gain: 0.9832
    log_upside: 0.9832
  - skill: cuda-graphs
    way: replayed product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    log_gain: -0.144
  - skill: cuda-graphs
    way: replayed product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 4
    log_gain: -0.1759
  - skill: cuda-graphs
    way: replayed product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.1693
  - skill: cuda-graphs
    way: replayed product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    log_gain: -0.2105
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.1631
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.529
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.1665
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.0445
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.1297
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    trials: 3
    log_gain: -0.1226
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.0413
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.283
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.4006
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -0.1307
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.489
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.5712
  - skill: cuda-graphs
    way: replayed product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    trials: 2
    log_gain: -0.0413
  - skill: cuda-graphs
    way: replayed product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
  - skill: cuda-graphs
    way: replayed reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -1.3863
  - skill: cuda-graphs
    way: replayed reduction each=16 few-programs looped
    kind: reduction reduces
    log_gain: -0.6912
  - skill: cuda-graphs
    way: replayed reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    log_gain: -0.3812
  - skill: drop-masks
    way: unmask pointwise each=8
    kind: pointwise
    trials: 3
  - skill: drop-masks
    way: unmask pointwise each=8
    kind: reduction reduces
  - skill: drop-masks
    way: unmask reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.0303
    log_upside: 0.0303
  - skill: drop-masks
    way: unmask reduction each=16
    kind: matmul epilogue fp32 heavy reduces
  - skill: drop-masks
    way: unmask reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: drop-masks
    way: unmask reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.5796
    log_upside: 0.5796
  - skill: drop-masks
    way: unmask reduction each=16 looped
    kind: reduction reduces
  - skill: drop-masks
    way: unmask reduction each=32
    kind: convolution epilogue heavy reduces tf32 transposed
  - skill: drop-masks
    way: unmask reduction each=32
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
  - skill: drop-masks
    way: unmask scan each=16 looped
    kind: scan
  - skill: drop-masks
    way: unmask scan each=32
    kind: scan
  - skill: drop-masks
    way: unmask transpose each=16 strided ragged
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
  - skill: epilogue-fusion
    way: first-fusion pointwise each=8
    kind: convolution 3d epilogue few-channels tf32
    wins: 1
    log_gain: 0.5436
    log_upside: 0.5436
  - skill: epilogue-fusion
    way: first-fusion pointwise each=8
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 3
    log_gain: 2.4023
    log_upside: 2.4023
  - skill: epilogue-fusion
    way: first-fusion pointwise each=8
    kind: convolution epilogue tf32
    wins: 1
    log_gain: 0.5145
    log_upside: 0.5145
  - skill: epilogue-fusion
    way: first-fusion pointwise each=8
    kind: matmul epilogue fp32 heavy
    trials: 4
    wins: 2
    log_gain: 0.0571
    log_upside: 0.0571
  - skill: epilogue-fusion
    way: first-fusion reduction each=16
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 1.5174
    log_upside: 1.5174
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 few-programs
    kind: matmul epilogue fp32 heavy reduces
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    wins: 1
    log_gain: 0.9349
    log_upside: 0.9349
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 few-programs looped
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
    log_gain: 0.02
    log_upside: 0.02
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
    log_gain: 0.5084
    log_upside: 0.5084
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 few-programs looped rereads strided
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    wins: 2
    log_gain: 0.0304
    log_upside: 0.0304
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces strided
    wins: 1
    log_gain: 0.017
    log_upside: 0.017
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 looped
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
    log_gain: 0.0144
    log_upside: 0.0144
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 looped ragged
    kind: convolution epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.2692
    log_upside: 0.2692
  - skill: epilogue-fusion
    way: first-fusion reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    wins: 1
    log_gain: 0.1372
    log_upside: 0.1372
  - skill: epilogue-fusion
    way: first-fusion reduction each=32 few-programs
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
    log_gain: 0.0352
    log_upside: 0.0352
  - skill: epilogue-fusion
    way: first-fusion reduction each=32 strided
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.5128
    log_upside: 0.5128
  - skill: epilogue-fusion
    way: first-fusion reduction each=32 strided
    kind: convolution epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.3724
    log_upside: 0.3724
  - skill: epilogue-fusion
    way: first-fusion reduction each=32 strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    wins: 1
    log_gain: 0.2949
    log_upside: 0.2949
  - skill: epilogue-fusion
    way: first-fusion window each=8 few-programs strided
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.0212
    log_upside: 0.0212
  - skill: epilogue-fusion
    way: first-fusion window each=8 looped ragged
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    wins: 1
    log_gain: 0.3986
    log_upside: 0.3986
  - skill: fuse-pointwise
    way: first-fusion pointwise each=8
    kind: pointwise
    trials: 3
    wins: 1
    log_gain: 0.2426
    log_upside: 0.2426
  - skill: fuse-reduction
    way: first-fusion reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 2
    log_gain: 1.1289
    log_upside: 1.1289
  - skill: fuse-reduction
    way: first-fusion reduction each=16 looped
    kind: reduction reduces
    wins: 1
    log_gain: 1.3987
    log_upside: 1.3987
  - skill: grouped-tile-order
    way: taller-band product halves rows=128 columns=128 warps=8 step=32 stages=2 short
    kind: matmul fp32
    wins: 1
    log_gain: 0.0902
    log_upside: 0.0902
  - skill: grouped-tile-order
    way: taller-band product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul fp32 heavy
  - skill: grouped-tile-order
    way: taller-band product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
  - skill: grouped-tile-order
    way: taller-band product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
    wins: 2
    log_gain: 0.0881
    log_upside: 0.0881
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.5692
    log_upside: 0.5692
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    wins: 1
    log_gain: 0.2544
    log_upside: 0.2544
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 1.7502
    log_upside: 1.7502
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    wins: 1
    log_gain: 1.5061
    log_upside: 1.5061
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    wins: 1
    log_gain: 1.2608
    log_upside: 1.2608
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    wins: 1
    log_gain: 2.0496
    log_upside: 2.0496
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels tf32
    wins: 1
    log_gain: 0.8239
    log_upside: 0.8239
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    wins: 1
    log_gain: 2.0794
    log_upside: 2.0794
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.7754
    log_upside: 0.7754
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    wins: 1
    log_gain: 0.1485
    log_upside: 0.1485
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    wins: 1
    log_gain: 0.3368
    log_upside: 0.3368
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
    log_gain: 0.9049
    log_upside: 0.9049
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=4 step=16 stages=2
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.1258
    log_upside: 0.1258
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 1.7032
    log_upside: 1.7032
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 1.5296
    log_upside: 1.5296
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    wins: 1
    log_gain: 0.808
    log_upside: 0.808
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.2859
    log_upside: 0.2859
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 0.6412
    log_upside: 0.6412
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 3
    log_gain: 5.2602
    log_upside: 5.2602
  - skill: implicit-gemm-conv
    way: first-own product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 2.0794
    log_upside: 2.0794
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution epilogue heavy reduces tf32 transposed
    log_gain: -0.3495
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.6931
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.7209
    log_upside: 0.7209
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    wins: 1
    log_gain: 1.5551
    log_upside: 1.5551
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    wins: 1
    log_gain: 1.1184
    log_upside: 1.1184
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    wins: 1
    log_gain: 1.5284
    log_upside: 1.5284
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=16 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels tf32
    wins: 1
    log_gain: 0.7882
    log_upside: 0.7882
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    wins: 1
    log_gain: 1.7539
    log_upside: 1.7539
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.7516
    log_upside: 0.7516
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.4632
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    wins: 1
    log_gain: 0.1822
    log_upside: 0.1822
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
    log_gain: 0.6926
    log_upside: 0.6926
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.1435
    log_upside: 0.1435
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 1.4903
    log_upside: 1.4903
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 1.1603
    log_upside: 1.1603
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=32 stages=3
    kind: convolution epilogue tf32
    wins: 1
    log_gain: 0.1806
    log_upside: 0.1806
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=32 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.4248
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 2.0794
    log_upside: 2.0794
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 0.3367
    log_upside: 0.3367
  - skill: implicit-gemm-conv
    way: first-own-split product tf32x3 rows=128 columns=64 warps=8 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 3
    log_gain: 3.7704
    log_upside: 3.7704
  - skill: implicit-gemm-conv
    way: own product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    log_gain: -0.049
  - skill: implicit-gemm-conv
    way: own product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    trials: 3
    log_gain: -0.2744
  - skill: implicit-gemm-conv
    way: own reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -0.1323
  - skill: implicit-gemm-conv
    way: own transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    log_gain: -0.0837
  - skill: implicit-gemm-conv
    way: own-split reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -0.1323
  - skill: implicit-gemm-conv
    way: own-split transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    log_gain: -0.1194
  - skill: library-product
    way: library product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy
    trials: 8
    log_gain: -5.5452
  - skill: library-product
    way: library product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    log_gain: -2.0794
  - skill: library-product
    way: library product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 4
    log_gain: -2.7726
  - skill: library-product
    way: library product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    log_gain: -1.3863
  - skill: library-product
    way: library product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.6931
  - skill: library-product
    way: library product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.6931
  - skill: library-product
    way: library product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.6931
  - skill: library-product
    way: library product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.6931
  - skill: library-product
    way: library product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    trials: 3
    log_gain: -1.174
  - skill: library-product
    way: library product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.0419
  - skill: library-product
    way: library product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.3964
  - skill: library-product
    way: library product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -0.4019
  - skill: library-product
    way: library product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.2936
  - skill: library-product
    way: library product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 6
    log_gain: -4.1589
  - skill: library-product
    way: library product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.5012
  - skill: library-product
    way: library product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.6931
  - skill: library-product
    way: library product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    trials: 2
    log_gain: -1.3863
  - skill: library-product
    way: library product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    log_gain: -0.3738
  - skill: library-product
    way: library product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    log_gain: -0.6202
  - skill: one-pass-variance
    way: one-pass-variance reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    wins: 1
    log_gain: 0.699
    log_upside: 0.699
  - skill: one-pass-variance
    way: one-pass-variance reduction each=16 few-programs looped
    kind: reduction reduces
    wins: 1
    log_gain: 0.6943
    log_upside: 0.6943
  - skill: one-pass-variance
    way: one-pass-variance reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
    log_gain: 0.2934
    log_upside: 0.2934
  - skill: one-pass-variance
    way: one-pass-variance reduction each=16 few-programs looped rereads strided
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 4
    wins: 1
  - skill: one-pass-variance
    way: one-pass-variance reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces strided
    wins: 1
    log_gain: 0.6527
    log_upside: 0.6527
  - skill: one-pass-variance
    way: one-pass-variance reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    wins: 1
    log_gain: 0.5536
    log_upside: 0.5536
  - skill: pipeline-stages
    way: fewer-stages product halves rows=128 columns=128 warps=8 step=64 stages=3
    kind: matmul fp32 heavy
    log_gain: -0.3528
  - skill: pipeline-stages
    way: fewer-stages product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy
    trials: 8
    log_gain: -3.2062
  - skill: pipeline-stages
    way: fewer-stages product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    log_gain: -1.0496
  - skill: pipeline-stages
    way: fewer-stages product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 4
    log_gain: -1.607
  - skill: pipeline-stages
    way: fewer-stages product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.3974
  - skill: pipeline-stages
    way: fewer-stages product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    log_gain: -0.7534
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.3505
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.0388
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1118
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    wins: 1
    log_gain: 0.1446
    log_upside: 0.1446
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=16 warps=8 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.0211
    log_upside: 0.0211
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=16 stages=5 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 1
    log_gain: 0.036
    log_upside: 0.0644
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.1707
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.1129
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 0.0232
    log_upside: 0.0232
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.1283
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.0563
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.0946
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.0847
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=8 step=128 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.2429
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.5574
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.2672
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=256 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 0.0236
    log_upside: 0.0236
  - skill: pipeline-stages
    way: fewer-stages product tf32 rows=256 columns=64 warps=8 step=32 stages=4
    kind: convolution 3d few-channels tf32
    log_gain: -0.024
  - skill: pipeline-stages
    way: fewer-stages product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    log_gain: -0.2432
  - skill: pipeline-stages
    way: fewer-stages product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.0996
  - skill: pipeline-stages
    way: fewer-stages product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.1546
  - skill: pipeline-stages
    way: fewer-stages product tf32x3 rows=256 columns=64 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.2116
  - skill: pipeline-stages
    way: more-stages product halves rows=128 columns=128 warps=8 step=32 stages=2 short
    kind: matmul fp32
  - skill: pipeline-stages
    way: more-stages product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.119
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.27
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1993
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.3041
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=2
    kind: convolution 3d tf32 transposed
    log_gain: -0.1445
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    log_gain: -0.1663
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.1487
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.0278
    log_upside: 0.0278
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=16 warps=8 step=32 stages=2 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.0212
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=16 warps=8 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.0226
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.0224
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.0201
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.133
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=16 stages=5 short
    kind: convolution epilogue few-channels tf32
    trials: 3
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.0232
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.0565
    log_upside: 0.0565
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    wins: 1
    log_gain: 0.0684
    log_upside: 0.0684
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.0317
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.3405
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.4711
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.1148
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=8 step=128 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.0721
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.1457
    log_upside: 0.1457
  - skill: pipeline-stages
    way: more-stages product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
  - skill: pipeline-stages
    way: more-stages product tf32 rows=256 columns=64 warps=8 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.1161
  - skill: pipeline-stages
    way: more-stages product tf32 rows=256 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 0.0241
    log_upside: 0.0241
  - skill: pipeline-stages
    way: more-stages product tf32 rows=256 columns=64 warps=8 step=32 stages=4
    kind: convolution 3d few-channels tf32
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.017
    log_upside: 0.017
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=256 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.0178
    log_upside: 0.0178
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=256 columns=64 warps=8 step=32 stages=2
    kind: convolution tf32 transposed
  - skill: pipeline-stages
    way: more-stages product tf32x3 rows=256 columns=64 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=128 warps=8 step=32 stages=2 short
    kind: matmul fp32
    log_gain: -0.0505
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=128 warps=8 step=64 stages=3
    kind: matmul fp32 heavy
    log_gain: -0.0959
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy
    trials: 8
    log_gain: -0.938
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    log_gain: -0.5983
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 4
    log_gain: -0.4698
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.1303
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    log_gain: -0.2473
  - skill: pipeline-stages
    way: shorter-steps product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
    log_gain: -0.2258
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1726
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.126
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1348
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=2
    kind: convolution 3d tf32 transposed
    log_gain: -0.2923
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.0388
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    log_gain: -0.3468
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.0436
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.1854
    log_upside: 0.1854
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=16 warps=8 step=32 stages=2 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.0746
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=16 warps=8 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.039
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1029
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.1644
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.1457
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.0513
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    log_gain: -0.2175
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.0879
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.2509
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.1301
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 3
    log_gain: 0.2176
    log_upside: 0.2176
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.1065
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.0435
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.2432
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=8 step=128 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.1373
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.1819
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.2538
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=256 columns=64 warps=8 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.068
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=256 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d few-channels tf32
    log_gain: -0.1694
  - skill: pipeline-stages
    way: shorter-steps product tf32 rows=256 columns=64 warps=8 step=32 stages=4
    kind: convolution 3d few-channels tf32
    log_gain: -0.1988
  - skill: pipeline-stages
    way: shorter-steps product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    log_gain: -0.1654
  - skill: pipeline-stages
    way: shorter-steps product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.1339
  - skill: pipeline-stages
    way: shorter-steps product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.1426
  - skill: pipeline-stages
    way: shorter-steps product tf32x3 rows=256 columns=64 warps=8 step=32 stages=2
    kind: convolution tf32 transposed
  - skill: pipeline-stages
    way: shorter-steps product tf32x3 rows=256 columns=64 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.1917
  - skill: precompute-from-weights
    way: prepared product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy
    trials: 4
    wins: 4
    log_gain: 0.8892
    log_upside: 0.8892
  - skill: precompute-from-weights
    way: prepared product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
    log_gain: 0.2057
    log_upside: 0.2057
  - skill: precompute-from-weights
    way: prepared product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    wins: 2
    log_gain: 0.425
    log_upside: 0.425
  - skill: precompute-from-weights
    way: prepared product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
  - skill: precompute-from-weights
    way: prepared product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
    log_gain: 0.7864
    log_upside: 0.7864
  - skill: precompute-from-weights
    way: prepared reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 2
    wins: 2
    log_gain: 3.4524
    log_upside: 3.4524
  - skill: row-in-registers
    way: hold scan each=16 looped
    kind: scan
    wins: 1
    log_gain: 0.0279
    log_upside: 0.0279
  - skill: rows-per-program
    way: fewer-rows reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    log_gain: -0.1633
  - skill: rows-per-program
    way: fewer-rows reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.6171
    log_upside: 0.6171
  - skill: rows-per-program
    way: fewer-rows reduction each=32
    kind: convolution epilogue heavy reduces tf32 transposed
    log_gain: -0.2768
  - skill: rows-per-program
    way: fewer-rows reduction each=32 strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
  - skill: rows-per-program
    way: fewer-rows transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    trials: 2
    wins: 2
  - skill: rows-per-program
    way: fewer-rows transpose each=16 strided ragged
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
  - skill: rows-per-program
    way: more-rows reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    log_gain: -0.0167
  - skill: rows-per-program
    way: more-rows reduction each=16
    kind: matmul epilogue fp32 heavy reduces
  - skill: rows-per-program
    way: more-rows reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    trials: 2
    wins: 1
  - skill: rows-per-program
    way: more-rows reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: rows-per-program
    way: more-rows reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
  - skill: rows-per-program
    way: more-rows reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.0673
    log_upside: 0.0673
  - skill: rows-per-program
    way: more-rows reduction each=16 looped
    kind: reduction reduces
  - skill: rows-per-program
    way: more-rows reduction each=16 looped ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: rows-per-program
    way: more-rows reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.2477
  - skill: rows-per-program
    way: more-rows reduction each=32
    kind: convolution epilogue heavy reduces tf32 transposed
    log_gain: -0.0625
  - skill: rows-per-program
    way: more-rows reduction each=32
    kind: matmul epilogue fp32 heavy reduces
    log_gain: -0.6931
  - skill: rows-per-program
    way: more-rows reduction each=32 strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    wins: 1
    log_gain: 0.2663
    log_upside: 0.2663
  - skill: rows-per-program
    way: more-rows scan each=16 looped
    kind: scan
  - skill: rows-per-program
    way: more-rows transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    wins: 1
  - skill: rows-per-program
    way: more-rows transpose each=16 strided ragged
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    wins: 1
    log_gain: 0.3335
    log_upside: 0.3335
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.1405
    log_upside: 0.1405
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.0374
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    trials: 2
    log_gain: -0.4608
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.1518
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    trials: 3
    log_gain: -0.6359
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    wins: 1
    log_gain: 0.3552
    log_upside: 0.3552
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.0517
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    trials: 2
    log_gain: -0.181
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    trials: 3
    log_gain: -0.3963
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    wins: 1
    log_gain: 0.2076
    log_upside: 0.2076
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.2639
    log_upside: 0.2639
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    trials: 3
    log_gain: -0.4186
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 6
    wins: 1
    log_gain: -0.2056
    log_upside: 0.0659
  - skill: scaled-float16
    way: narrowed product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.6567
    log_upside: 0.6567
  - skill: split-precision
    way: first-own-matmuls product halves rows=128 columns=128 warps=8 step=32 stages=2 short
    kind: matmul fp32
    wins: 1
    log_gain: 0.0404
    log_upside: 0.0404
  - skill: split-precision
    way: first-own-matmuls product halves rows=128 columns=128 warps=8 step=64 stages=3
    kind: matmul fp32 heavy
    wins: 1
    log_gain: 0.6369
    log_upside: 0.6369
  - skill: split-precision
    way: first-own-matmuls product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy
    trials: 4
    wins: 4
    log_gain: 4.4891
    log_upside: 4.4891
  - skill: split-precision
    way: first-own-matmuls product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 3
    log_gain: 3.3916
    log_upside: 3.3916
  - skill: split-precision
    way: first-own-matmuls product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    wins: 2
    log_gain: 2.1594
    log_upside: 2.1594
  - skill: split-precision
    way: first-own-matmuls product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul fp32 heavy
    wins: 1
    log_gain: 1.1737
    log_upside: 1.1737
  - skill: split-precision
    way: first-own-matmuls product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    wins: 1
    log_gain: 1.1973
    log_upside: 1.1973
  - skill: split-precision
    way: first-own-matmuls product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
    log_gain: 0.409
    log_upside: 0.409
  - skill: split-precision
    way: first-own-matmuls product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.4091
  - skill: split-precision
    way: own-matmuls reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
  - skill: split-reduction
    way: more-splits reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    trials: 2
    wins: 2
    log_gain: 0.4008
    log_upside: 0.4008
  - skill: split-reduction
    way: more-splits reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: split-reduction
    way: split reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.5168
    log_upside: 0.5168
  - skill: sum-before-product
    way: first-sum-first reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 2.0794
    log_upside: 2.0794
  - skill: sum-before-product
    way: first-sum-first reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 2
    wins: 2
    log_gain: 4.1588
    log_upside: 4.1588
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=128 warps=8 step=32 stages=2 short
    kind: matmul fp32
    wins: 1
    log_gain: 0.4321
    log_upside: 0.4321
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=128 warps=8 step=64 stages=3
    kind: matmul fp32 heavy
    log_gain: -0.2313
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy
    trials: 8
    log_gain: -1.9657
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    log_gain: -0.6588
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 4
    log_gain: -0.9498
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.2584
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    log_gain: -0.4576
  - skill: tune-block-size
    way: fewer-columns product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
    log_gain: -0.1453
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.4419
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.2579
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.5725
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.5097
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.2809
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.5365
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=16 stages=5 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.7732
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.468
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.0277
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    log_gain: -0.4626
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.3708
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.5401
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.4965
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.6585
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.3351
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.1989
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.4744
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=256 columns=64 warps=8 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.4828
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=256 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d few-channels tf32
    log_gain: -0.5288
  - skill: tune-block-size
    way: fewer-columns product tf32 rows=256 columns=64 warps=8 step=32 stages=4
    kind: convolution 3d few-channels tf32
    log_gain: -0.5744
  - skill: tune-block-size
    way: fewer-columns product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
  - skill: tune-block-size
    way: fewer-columns product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    wins: 1
    log_gain: 0.4184
    log_upside: 0.4184
  - skill: tune-block-size
    way: fewer-columns product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.0806
  - skill: tune-block-size
    way: fewer-columns product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
  - skill: tune-block-size
    way: fewer-columns product tf32x3 rows=256 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    log_gain: -0.1058
  - skill: tune-block-size
    way: fewer-columns product tf32x3 rows=256 columns=64 warps=8 step=32 stages=2
    kind: convolution tf32 transposed
    log_gain: -0.0681
  - skill: tune-block-size
    way: fewer-columns product tf32x3 rows=256 columns=64 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.5118
  - skill: tune-block-size
    way: fewer-columns reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    trials: 2
    wins: 2
    log_gain: 0.3364
    log_upside: 0.3364
  - skill: tune-block-size
    way: fewer-columns reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: tune-block-size
    way: fewer-columns reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.0783
  - skill: tune-block-size
    way: fewer-columns reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.4667
    log_upside: 0.4667
  - skill: tune-block-size
    way: fewer-columns reduction each=16 looped
    kind: reduction reduces
  - skill: tune-block-size
    way: fewer-columns reduction each=16 looped ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-block-size
    way: fewer-columns reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-block-size
    way: fewer-columns scan each=16 looped
    kind: scan
  - skill: tune-block-size
    way: fewer-columns transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    trials: 2
    wins: 1
    log_gain: -0.341
  - skill: tune-block-size
    way: fewer-columns transpose each=16 strided ragged
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.441
  - skill: tune-block-size
    way: fewer-rows pointwise each=8
    kind: pointwise
    trials: 3
    log_gain: -0.1547
  - skill: tune-block-size
    way: fewer-rows pointwise each=8
    kind: reduction reduces
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=128 warps=8 step=32 stages=2 short
    kind: matmul fp32
    wins: 1
    log_gain: 0.2898
    log_upside: 0.2898
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=128 warps=8 step=64 stages=3
    kind: matmul fp32 heavy
    log_gain: -0.226
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy
    trials: 8
    log_gain: -2.0294
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    log_gain: -1.0848
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 4
    log_gain: -0.9781
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=128 warps=8 step=64 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.2337
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=128 warps=8 step=64 stages=3 long
    kind: matmul epilogue fp32 heavy reduces strided
    trials: 2
    log_gain: -0.4508
  - skill: tune-block-size
    way: fewer-rows product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
    log_gain: -0.2988
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.2493
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.0974
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1042
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=2
    kind: convolution 3d tf32 transposed
    log_gain: -0.1528
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    log_gain: -0.1121
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.4838
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.2637
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=16 warps=8 step=32 stages=2 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.3629
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=16 warps=8 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.4913
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.0681
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.2507
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.1499
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.2043
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=16 stages=5 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.8937
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.2313
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.0545
    log_upside: 0.0545
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    log_gain: -0.303
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.029
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.1289
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.2252
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 1
    log_gain: -0.1078
    log_upside: 0.0611
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.0612
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.1433
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=8 step=128 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    log_gain: -0.0198
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.1272
    log_upside: 0.1272
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.0467
    log_upside: 0.0467
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=256 columns=64 warps=8 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.085
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=256 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d few-channels tf32
    log_gain: -0.1246
  - skill: tune-block-size
    way: fewer-rows product tf32 rows=256 columns=64 warps=8 step=32 stages=4
    kind: convolution 3d few-channels tf32
    log_gain: -0.1387
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul epilogue fp32 heavy reduces
    log_gain: -0.0482
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=128 columns=128 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.3913
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    log_gain: -0.1037
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.6216
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    log_gain: -0.0256
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=256 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    log_gain: -0.1021
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=256 columns=64 warps=8 step=32 stages=2
    kind: convolution tf32 transposed
    log_gain: -0.1319
  - skill: tune-block-size
    way: fewer-rows product tf32x3 rows=256 columns=64 warps=8 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.0836
  - skill: tune-block-size
    way: fewer-rows window each=4 ragged
    kind: convolution depthwise tf32
    log_gain: -0.1258
  - skill: tune-block-size
    way: fewer-rows window each=4 ragged
    kind: pool
    log_gain: -0.0636
  - skill: tune-block-size
    way: fewer-rows window each=8 ragged
    kind: convolution depthwise tf32
    log_gain: -0.0216
  - skill: tune-block-size
    way: fewer-rows window each=8 ragged
    kind: pool
    log_gain: -0.0189
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1646
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.2638
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.331
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.3518
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=2
    kind: convolution 3d tf32 transposed
    log_gain: -0.2514
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.0639
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    log_gain: -0.4067
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.5677
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.0208
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=16 warps=8 step=32 stages=2 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.1653
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=16 warps=8 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.1627
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.2331
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.1508
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
    log_gain: -0.6474
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.3515
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=16 stages=5 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -1.6769
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.0339
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.2332
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    log_gain: -0.0354
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.2866
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.2311
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.1689
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -1.7501
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.3833
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.4473
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.5143
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=8 step=32 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.2831
    log_upside: 0.2831
  - skill: tune-block-size
    way: longer-steps product tf32 rows=128 columns=64 warps=8 step=64 stages=3 few-programs long reduces
    kind: convolution 3d epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.1022
    log_upside: 0.1022
  - skill: tune-block-size
    way: longer-steps product tf32 rows=256 columns=64 warps=8 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.2335
  - skill: tune-block-size
    way: longer-steps product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    log_gain: -0.0635
  - skill: tune-block-size
    way: longer-steps product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.5834
  - skill: tune-block-size
    way: longer-steps product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
  - skill: tune-block-size
    way: longer-steps product tf32x3 rows=256 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.0184
    log_upside: 0.0184
  - skill: tune-block-size
    way: loop reduction each=32
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
  - skill: tune-block-size
    way: loop scan each=32
    kind: scan
    log_gain: -0.0279
  - skill: tune-block-size
    way: more-columns product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
    log_gain: -0.8146
  - skill: tune-block-size
    way: more-columns product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.4184
  - skill: tune-block-size
    way: more-columns reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    trials: 2
    wins: 2
    log_gain: 0.2684
    log_upside: 0.2684
  - skill: tune-block-size
    way: more-columns reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: tune-block-size
    way: more-columns reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
  - skill: tune-block-size
    way: more-columns reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.5114
    log_upside: 0.5114
  - skill: tune-block-size
    way: more-columns reduction each=16 looped
    kind: reduction reduces
    log_gain: -0.1485
  - skill: tune-block-size
    way: more-columns reduction each=16 looped ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    log_gain: -0.2913
  - skill: tune-block-size
    way: more-columns reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
    wins: 1
    log_gain: 0.1377
    log_upside: 0.1377
  - skill: tune-block-size
    way: more-columns scan each=16 looped
    kind: scan
  - skill: tune-block-size
    way: more-columns transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    wins: 1
  - skill: tune-block-size
    way: more-rows pointwise each=8
    kind: pointwise
    trials: 3
    log_gain: -0.0141
  - skill: tune-block-size
    way: more-rows pointwise each=8
    kind: reduction reduces
    log_gain: -0.0293
  - skill: tune-block-size
    way: more-rows product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
    log_gain: -0.7617
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.1171
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    log_gain: -0.0578
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
    log_gain: -0.0867
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=2
    kind: convolution 3d tf32 transposed
    log_gain: -0.3414
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    log_gain: -0.2352
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.0942
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.2019
    log_upside: 0.2019
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=16 warps=8 step=32 stages=2 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.0276
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=16 warps=8 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.0248
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
    wins: 1
    log_gain: 0.0641
    log_upside: 0.0641
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    wins: 1
    log_gain: 0.1274
    log_upside: 0.1274
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
    wins: 1
    log_gain: 0.1035
    log_upside: 0.1035
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=16 stages=5 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    wins: 1
    log_gain: -0.07
    log_upside: 0.022
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 0.0851
    log_upside: 0.0851
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
    wins: 1
    log_gain: 0.1245
    log_upside: 0.1245
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.0867
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.9176
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.0939
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.1326
  - skill: tune-block-size
    way: more-rows product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.1842
  - skill: tune-block-size
    way: more-rows product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    log_gain: -0.2269
  - skill: tune-block-size
    way: more-rows product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    wins: 1
    log_gain: 0.0836
    log_upside: 0.0836
  - skill: tune-block-size
    way: more-rows product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
    wins: 1
    log_gain: 0.1025
    log_upside: 0.1025
  - skill: tune-block-size
    way: more-rows window each=4 ragged
    kind: convolution depthwise tf32
    wins: 1
    log_gain: 0.0216
    log_upside: 0.0216
  - skill: tune-block-size
    way: more-rows window each=4 ragged
    kind: pool
    wins: 1
    log_gain: 0.0189
    log_upside: 0.0189
  - skill: tune-block-size
    way: more-rows window each=8 ragged
    kind: convolution depthwise tf32
    log_gain: -0.2446
  - skill: tune-block-size
    way: more-rows window each=8 ragged
    kind: pool
    log_gain: -0.0295
  - skill: tune-warps
    way: fewer-warps pointwise each=8
    kind: pointwise
    trials: 3
  - skill: tune-warps
    way: fewer-warps pointwise each=8
    kind: reduction reduces
  - skill: tune-warps
    way: fewer-warps product tf32 rows=128 columns=128 warps=8 step=32 stages=3
    kind: convolution heavy tf32 transposed
  - skill: tune-warps
    way: fewer-warps product tf32 rows=128 columns=128 warps=8 step=32 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.0268
    log_upside: 0.0268
  - skill: tune-warps
    way: fewer-warps product tf32 rows=128 columns=128 warps=8 step=64 stages=3
    kind: convolution heavy tf32 transposed
  - skill: tune-warps
    way: fewer-warps product tf32 rows=128 columns=128 warps=8 step=64 stages=3 reduces
    kind: convolution epilogue heavy reduces strided tf32 transposed
    wins: 1
    log_gain: 0.0667
    log_upside: 0.0667
  - skill: tune-warps
    way: fewer-warps product tf32 rows=128 columns=16 warps=8 step=32 stages=2 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.2518
  - skill: tune-warps
    way: fewer-warps product tf32 rows=128 columns=16 warps=8 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    log_gain: -0.2271
  - skill: tune-warps
    way: fewer-warps product tf32 rows=256 columns=64 warps=8 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
  - skill: tune-warps
    way: fewer-warps product tf32 rows=256 columns=64 warps=8 step=32 stages=3
    kind: convolution 3d few-channels tf32
  - skill: tune-warps
    way: fewer-warps product tf32 rows=256 columns=64 warps=8 step=32 stages=4
    kind: convolution 3d few-channels tf32
  - skill: tune-warps
    way: fewer-warps product tf32x3 rows=128 columns=64 warps=8 step=16 stages=2
    kind: convolution tf32 transposed
  - skill: tune-warps
    way: fewer-warps reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.137
    log_upside: 0.137
  - skill: tune-warps
    way: fewer-warps reduction each=16
    kind: matmul epilogue fp32 heavy reduces
  - skill: tune-warps
    way: fewer-warps reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    trials: 2
    wins: 2
    log_gain: 0.107
    log_upside: 0.107
  - skill: tune-warps
    way: fewer-warps reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: tune-warps
    way: fewer-warps reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
  - skill: tune-warps
    way: fewer-warps reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    log_gain: -1.0801
  - skill: tune-warps
    way: fewer-warps reduction each=16 looped
    kind: reduction reduces
    log_gain: -0.0354
  - skill: tune-warps
    way: fewer-warps reduction each=16 looped ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-warps
    way: fewer-warps reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-warps
    way: fewer-warps reduction each=32
    kind: convolution epilogue heavy reduces tf32 transposed
  - skill: tune-warps
    way: fewer-warps reduction each=32
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
  - skill: tune-warps
    way: fewer-warps reduction each=32 strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    wins: 1
    log_gain: 0.1159
    log_upside: 0.1159
  - skill: tune-warps
    way: fewer-warps scan each=16 looped
    kind: scan
  - skill: tune-warps
    way: fewer-warps scan each=32
    kind: scan
  - skill: tune-warps
    way: fewer-warps transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    trials: 2
    wins: 2
  - skill: tune-warps
    way: fewer-warps transpose each=16 strided ragged
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
  - skill: tune-warps
    way: fewer-warps window each=4 ragged
    kind: convolution depthwise tf32
  - skill: tune-warps
    way: fewer-warps window each=4 ragged
    kind: pool
    wins: 1
    log_gain: 0.0145
    log_upside: 0.0145
  - skill: tune-warps
    way: fewer-warps window each=8 ragged
    kind: convolution depthwise tf32
    log_gain: -0.2538
  - skill: tune-warps
    way: fewer-warps window each=8 ragged
    kind: pool
    log_gain: -0.0305
  - skill: tune-warps
    way: more-warps pointwise each=8
    kind: pointwise
    trials: 3
    log_gain: -0.0703
  - skill: tune-warps
    way: more-warps pointwise each=8
    kind: reduction reduces
  - skill: tune-warps
    way: more-warps product halves rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: matmul fp32
    trials: 2
    log_gain: -0.0686
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=16 warps=4 step=32 stages=2
    kind: convolution 3d tf32 transposed
    log_gain: -0.4015
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=16 warps=4 step=32 stages=3
    kind: convolution 3d tf32 transposed
    log_gain: -0.3248
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels heavy reduces small tf32 transposed
    log_gain: -0.3389
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=16 warps=4 step=32 stages=3 short reduces
    kind: convolution 3d epilogue few-channels reduces small strided tf32
    wins: 1
    log_gain: 0.2266
    log_upside: 0.2266
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=32 warps=4 step=32 stages=3
    kind: convolution heavy tf32 transposed
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=32 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels reduces tf32
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=32 warps=4 step=64 stages=3
    kind: convolution heavy tf32 transposed
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=16 stages=5 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.4921
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=2 short
    kind: convolution 3d few-channels tf32
    log_gain: -0.0938
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    wins: 1
    log_gain: 0.0417
    log_upside: 0.0417
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution 3d few-channels tf32
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution epilogue tf32
    log_gain: -0.0299
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.069
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution 3d few-channels tf32
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=3 short
    kind: convolution epilogue few-channels tf32
    trials: 3
    log_gain: -0.5896
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=32 stages=4
    kind: convolution 3d epilogue heavy reduces tf32 transposed
    log_gain: -0.0345
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution epilogue tf32
  - skill: tune-warps
    way: more-warps product tf32 rows=128 columns=64 warps=4 step=64 stages=3
    kind: convolution tf32 transposed
    log_gain: -0.1131
  - skill: tune-warps
    way: more-warps product tf32x3 rows=128 columns=16 warps=4 step=16 stages=2 short
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    log_gain: -0.3093
  - skill: tune-warps
    way: more-warps product tf32x3 rows=128 columns=64 warps=4 step=32 stages=3 few-programs long
    kind: matmul fp32 heavy
    log_gain: -0.0789
  - skill: tune-warps
    way: more-warps reduction each=16
    kind: convolution epilogue heavy reduces tf32 transposed
    log_gain: -0.2544
  - skill: tune-warps
    way: more-warps reduction each=16
    kind: matmul epilogue fp32 heavy reduces
  - skill: tune-warps
    way: more-warps reduction each=16 few-programs looped
    kind: convolution 3d epilogue few-channels reduces small tf32 transposed
    trials: 2
    wins: 2
    log_gain: 0.3703
    log_upside: 0.3703
  - skill: tune-warps
    way: more-warps reduction each=16 few-programs looped
    kind: reduction reduces
    trials: 2
    wins: 1
  - skill: tune-warps
    way: more-warps reduction each=16 few-programs looped rereads
    kind: convolution epilogue few-channels reduces tf32
  - skill: tune-warps
    way: more-warps reduction each=16 few-programs looped strided
    kind: matmul epilogue fp32 heavy reduces
    trials: 3
    wins: 2
    log_gain: 0.717
    log_upside: 0.717
  - skill: tune-warps
    way: more-warps reduction each=16 looped
    kind: reduction reduces
  - skill: tune-warps
    way: more-warps reduction each=16 looped ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-warps
    way: more-warps reduction each=16 looped rereads ragged
    kind: convolution 3d epilogue few-channels heavy reduces tf32
  - skill: tune-warps
    way: more-warps reduction each=32
    kind: convolution epilogue heavy reduces tf32 transposed
    log_gain: -0.1371
  - skill: tune-warps
    way: more-warps reduction each=32
    kind: matmul epilogue fp32 heavy reduces
    wins: 1
  - skill: tune-warps
    way: more-warps reduction each=32 strided ragged
    kind: convolution 3d epilogue few-channels heavy reduces small strided tf32
    log_gain: -0.6931
  - skill: tune-warps
    way: more-warps scan each=16 looped
    kind: scan
  - skill: tune-warps
    way: more-warps transpose each=16 strided ragged
    kind: convolution 3d epilogue few-channels tf32
    trials: 2
    wins: 2
  - skill: tune-warps
    way: more-warps transpose each=16 strided ragged
    kind: convolution epilogue few-channels reduces tf32
    wins: 1
  - skill: tune-warps
    way: more-warps window each=4 ragged
    kind: convolution depthwise tf32
    log_gain: -0.1306
  - skill: tune-warps
    way: more-warps window each=4 ragged
    kind: pool
    log_gain: -0.0632
  - skill: tune-warps
    way: more-warps window each=8 ragged
    kind: convolution depthwise tf32
  - skill: tune-warps
    way: more-warps window each=8 ragged
    kind: pool
  - skill: unroll-window
    way: first-fusion window each=4 ragged
    kind: convolution depthwise tf32
    wins: 1
    log_gain: 1.0298
    log_upside: 1.0298
  - skill: unroll-window
    way: first-fusion window each=4 ragged
    kind: pool
    wins: 1
    log_gain: 1.1551
    log_upside: 1.1551
