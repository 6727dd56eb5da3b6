/* The built-in functions of OpenCL C that simple kernels use, on clang's builtins alone. It is included before every
 * .cl file. Clang itself supplies the types and the constants. */
#ifdef __OPENCL_C_VERSION__

#define MFMASIM_DEFINE(result, name, parameters, value)                                                                \
    static inline __attribute__((overloadable, always_inline)) result name parameters                                  \
    {                                                                                                                  \
        return value;                                                                                                  \
    }

#define MFMASIM_BY_AXIS(name, builtin, beyond)                                                                         \
    MFMASIM_DEFINE(size_t, name, (uint axis),                                                                          \
                   axis == 0   ? builtin##_x()                                                                         \
                   : axis == 1 ? builtin##_y()                                                                         \
                   : axis == 2 ? builtin##_z()                                                                         \
                               : beyond)

MFMASIM_BY_AXIS(get_local_id, __builtin_amdgcn_workitem_id, 0)
MFMASIM_BY_AXIS(get_group_id, __builtin_amdgcn_workgroup_id, 0)
MFMASIM_BY_AXIS(get_local_size, __builtin_amdgcn_workgroup_size, 1)

/* The hidden arguments begin with the count of workgroups in each dimension. */
MFMASIM_DEFINE(size_t, get_num_groups, (uint axis),
               axis < 3 ? ((__constant uint *)__builtin_amdgcn_implicitarg_ptr())[axis] : 1)
MFMASIM_DEFINE(size_t, get_global_size, (uint axis), get_num_groups(axis) * get_local_size(axis))
MFMASIM_DEFINE(size_t, get_global_id, (uint axis), get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
MFMASIM_DEFINE(size_t, get_global_offset, (uint axis), 0)

MFMASIM_DEFINE(void, mem_fence, (cl_mem_fence_flags flags), __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"))
MFMASIM_DEFINE(void, barrier, (cl_mem_fence_flags flags),
               (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),
                __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")))
MFMASIM_DEFINE(void, work_group_barrier, (cl_mem_fence_flags flags), barrier(flags))

#define MFMASIM_ATOMIC(name, builtin, T, space)                                                                        \
    MFMASIM_DEFINE(T, name, (volatile space T * address, T value),                                                     \
                   builtin(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))
#define MFMASIM_ATOMICS(T, space)                                                                                      \
    MFMASIM_ATOMIC(atomic_add, __scoped_atomic_fetch_add, T, space)                                                    \
    MFMASIM_ATOMIC(atomic_sub, __scoped_atomic_fetch_sub, T, space)                                                    \
    MFMASIM_ATOMIC(atomic_min, __scoped_atomic_fetch_min, T, space)                                                    \
    MFMASIM_ATOMIC(atomic_max, __scoped_atomic_fetch_max, T, space)                                                    \
    MFMASIM_ATOMIC(atomic_and, __scoped_atomic_fetch_and, T, space)                                                    \
    MFMASIM_ATOMIC(atomic_or, __scoped_atomic_fetch_or, T, space)                                                      \
    MFMASIM_ATOMIC(atomic_xor, __scoped_atomic_fetch_xor, T, space)                                                    \
    MFMASIM_ATOMIC(atomic_xchg, __scoped_atomic_exchange_n, T, space)                                                  \
    MFMASIM_DEFINE(T, atomic_inc, (volatile space T * address), atomic_add(address, (T)1))                             \
    MFMASIM_DEFINE(T, atomic_dec, (volatile space T * address), atomic_sub(address, (T)1))                             \
    MFMASIM_DEFINE(T, atomic_cmpxchg, (volatile space T * address, T seen, T value),                                   \
                   (__scoped_atomic_compare_exchange_n(address, &seen, value, false, __ATOMIC_RELAXED,                 \
                                                       __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE),                       \
                    seen))

MFMASIM_ATOMICS(int, __global)
MFMASIM_ATOMICS(int, __local)
MFMASIM_ATOMICS(uint, __global)
MFMASIM_ATOMICS(uint, __local)

#define MFMASIM_UNARY(T, name, builtin) MFMASIM_DEFINE(T, name, (T x), __builtin_elementwise_##builtin(x))
#define MFMASIM_BINARY(T, name, builtin) MFMASIM_DEFINE(T, name, (T a, T b), __builtin_elementwise_##builtin(a, b))
#define MFMASIM_ORDER(T, least, most)                                                                                  \
    MFMASIM_BINARY(T, min, least)                                                                                      \
    MFMASIM_BINARY(T, max, most)                                                                                       \
    MFMASIM_DEFINE(T, clamp, (T x, T low, T high), min(max(x, low), high))
#define MFMASIM_INTEGER(T) MFMASIM_ORDER(T, min, max)
#define MFMASIM_REAL(T)                                                                                                \
    MFMASIM_ORDER(T, minnum, maxnum)                                                                                   \
    MFMASIM_BINARY(T, fmin, minnum)                                                                                    \
    MFMASIM_BINARY(T, fmax, maxnum)                                                                                    \
    MFMASIM_UNARY(T, fabs, abs)                                                                                        \
    MFMASIM_UNARY(T, sqrt, sqrt)                                                                                       \
    MFMASIM_UNARY(T, floor, floor)                                                                                     \
    MFMASIM_UNARY(T, ceil, ceil)                                                                                       \
    MFMASIM_DEFINE(T, rsqrt, (T x), (T)1 / sqrt(x))                                                                    \
    MFMASIM_DEFINE(T, fma, (T a, T b, T c), __builtin_elementwise_fma(a, b, c))                                        \
    MFMASIM_DEFINE(T, mad, (T a, T b, T c), fma(a, b, c))
#define MFMASIM_SINGLE(T)                                                                                              \
    MFMASIM_REAL(T)                                                                                                    \
    MFMASIM_UNARY(T, exp, exp)                                                                                         \
    MFMASIM_UNARY(T, exp2, exp2)                                                                                       \
    MFMASIM_UNARY(T, log, log)                                                                                         \
    MFMASIM_UNARY(T, log2, log2)
#define MFMASIM_EACH_WIDTH(define, T) define(T) define(T##2) define(T##4) define(T##8) define(T##16)

MFMASIM_EACH_WIDTH(MFMASIM_INTEGER, int)
MFMASIM_EACH_WIDTH(MFMASIM_INTEGER, uint)
MFMASIM_EACH_WIDTH(MFMASIM_INTEGER, long)
MFMASIM_EACH_WIDTH(MFMASIM_INTEGER, ulong)
MFMASIM_EACH_WIDTH(MFMASIM_SINGLE, float)
MFMASIM_EACH_WIDTH(MFMASIM_REAL, double)

MFMASIM_DEFINE(float, dot, (float2 a, float2 b), fma(a.y, b.y, a.x *b.x))
MFMASIM_DEFINE(float, dot, (float4 a, float4 b), dot(a.lo, b.lo) + dot(a.hi, b.hi))

#endif
