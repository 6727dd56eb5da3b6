"""Triton kernels as a user would write them: a blocked matrix product and flash attention."""

import triton
import triton.language as tl


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, m: tl.tensor, n: tl.tensor, k: tl.tensor,
    TILE_M: tl.constexpr, TILE_N: tl.constexpr, TILE_K: tl.constexpr,
) -> None:
    """c = a @ b, all in row order. No size need be a multiple of its tile."""
    rows = tl.program_id(0) * TILE_M + tl.arange(0, TILE_M)[:, None]
    columns = tl.program_id(1) * TILE_N + tl.arange(0, TILE_N)[None, :]
    total = tl.zeros((TILE_M, TILE_N), tl.float32)
    for start in range(0, k, TILE_K):
        depth = start + tl.arange(0, TILE_K)
        left = tl.load(a + rows * k + depth[None, :], mask=(rows < m) & (depth[None, :] < k), other=0)
        right = tl.load(b + depth[:, None] * n + columns, mask=(depth[:, None] < k) & (columns < n), other=0)
        total = tl.dot(left, right, total, input_precision="ieee")
    tl.store(c + rows * n + columns, total, mask=(rows < m) & (columns < n))


@triton.jit
def attention(
    q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, tokens: tl.tensor, scale: tl.tensor,
    WIDTH: tl.constexpr, QUERIES: tl.constexpr, KEYS: tl.constexpr, CAUSAL: tl.constexpr,
) -> None:
    """out = softmax(scale * q @ k.T) @ v for each head, on arrays of heads x tokens x WIDTH."""
    head = tl.program_id(1) * tokens * WIDTH + tl.arange(0, WIDTH)[None, :]
    rows = tl.program_id(0) * QUERIES + tl.arange(0, QUERIES)[:, None]
    queries = tl.load(q + head + rows * WIDTH, mask=rows < tokens, other=0)
    peak = tl.full((QUERIES,), float("-inf"), tl.float32)
    weight = tl.zeros((QUERIES,), tl.float32)
    total = tl.zeros((QUERIES, WIDTH), tl.float32)
    end = tl.minimum(tokens, (tl.program_id(0) + 1) * QUERIES) if CAUSAL else tokens
    for start in range(0, end, KEYS):
        seen = start + tl.arange(0, KEYS)
        keys = tl.load(k + head + seen[:, None] * WIDTH, mask=seen[:, None] < tokens, other=0)
        values = tl.load(v + head + seen[:, None] * WIDTH, mask=seen[:, None] < tokens, other=0)
        visible = seen[None, :] <= rows if CAUSAL else seen[None, :] < tokens
        scores = tl.where(visible, tl.dot(queries, tl.trans(keys)) * scale, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        decay = tl.exp(peak - new_peak)
        shares = tl.exp(scores - new_peak[:, None])
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(values.dtype), values, total * decay[:, None])
        peak = new_peak
    tl.store(out + head + rows * WIDTH, total / weight[:, None], mask=rows < tokens)


@triton.jit
def tile(pointer: tl.tensor, ROWS: tl.constexpr, COLUMNS: tl.constexpr) -> tl.tensor:
    return pointer + tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


@triton.jit
def narrow_product(a: tl.tensor, b: tl.tensor, c: tl.tensor, SIDE: tl.constexpr, DEPTH: tl.constexpr) -> None:
    """c = a @ b for one tile of 8-bit floats or integers."""
    left, right = tl.load(tile(a, SIDE, DEPTH)), tl.load(tile(b, DEPTH, SIDE))
    tl.store(tile(c, SIDE, SIDE), tl.dot(left, right, out_dtype=c.dtype.element_ty))


@triton.jit
def scaled_product(
    a: tl.tensor, a_scales: tl.tensor, b: tl.tensor, b_scales: tl.tensor, c: tl.tensor,
    SIDE: tl.constexpr, DEPTH: tl.constexpr, A: tl.constexpr, B: tl.constexpr, B_ALONG_K: tl.constexpr,
) -> None:
    """c = a @ b for one tile in the MX formats A and B. A byte holds two e2m1, of b either along k or along n."""
    left = tl.load(tile(a, SIDE, DEPTH // 2 if A == "e2m1" else DEPTH))
    if B != "e2m1":
        right = tl.load(tile(b, DEPTH, SIDE))
    elif B_ALONG_K:
        right = tl.load(tile(b, DEPTH // 2, SIDE))
    else:
        right = tl.load(tile(b, DEPTH, SIDE // 2))
    left_scales = None if A == "fp16" else tl.load(tile(a_scales, SIDE, DEPTH // 32))
    right_scales = tl.load(tile(b_scales, SIDE, DEPTH // 32))
    tl.store(tile(c, SIDE, SIDE), tl.dot_scaled(left, left_scales, A, right, right_scales, B, rhs_k_pack=B_ALONG_K))


@triton.jit
def round_trip(x: tl.tensor, y: tl.tensor, FORMAT: tl.constexpr) -> None:
    """y = x, rounded to an 8-bit float."""
    narrow = tl.load(tile(x, 16, 64)).to(tl.float8e4nv if FORMAT == "e4m3" else tl.float8e5)
    tl.store(tile(y, 16, 64), narrow.to(y.dtype.element_ty))
