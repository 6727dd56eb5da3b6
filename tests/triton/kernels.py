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
