// Joins the partial results of attention's splits. Each has its own peak, so each is scaled to the highest.
#pragma once

#include "sim/workloads/device.hpp"

constexpr float no_peak = -1e30F; // finite, so that a row that has seen no key gives no NaN

// Four elements of a row's result, over some of its splits.
struct Partial {
    vec<float, 4> sums;
    float peak, total;

    template <u32 count> DEVICE void merge(const Partial (&parts)[count])
    {
        float top = peak;
        unrolled<count>([&](u32 i) { top = __builtin_fmaxf(top, parts[i].peak); });
        const float shrink = __builtin_amdgcn_exp2f(peak - top);
        *this = {sums * shrink, top, total * shrink};
        unrolled<count>([&](u32 i) {
            const float weight = __builtin_amdgcn_exp2f(parts[i].peak - top);
            sums += parts[i].sums * weight;
            total += parts[i].total * weight;
        });
    }
};

constexpr u32 combine_lanes = 32, combine_teams = 8;

// A row has `teams` of the workgroup's teams. They take its splits in turn, several at a time to overlap their loads.
// The workgroup's y picks 128 of the row's elements.
template <u32 teams, typename Out>
DEVICE void combine(const float *partial, const vec<float, 2> *weights, Out *out, u32 rows, u32 head_dim, u32 splits)
{
    constexpr u32 batch = teams > 1 ? 8 : 4, group_rows = combine_teams / teams;
    const u32 team = thread_id() / combine_lanes % teams, lane = thread_id() % combine_lanes;
    const u32 element = (__builtin_amdgcn_workgroup_id_y() * combine_lanes + lane) * 4;
    const u32 row = group_id() * group_rows + thread_id() / combine_lanes / teams;
    const u64 slot = u64(smaller(row, rows - 1)) * splits;
    Partial own = {0, no_peak, 0};
    for (u32 first = 0; first < splits; first += batch * teams) {
        Partial parts[batch];
        unrolled<batch>([&](u32 i) {
            const u32 wanted = first + i * teams + team, split = smaller(wanted, splits - 1);
            const vec<float, 2> weight = weights[slot + split];
            parts[i] = {*(const vec<float, 4> *)(partial + (slot + split) * head_dim + smaller(element, head_dim - 4)),
                        weight.x, weight.y};
            parts[i].peak += wanted < splits ? 0 : -__builtin_inff();
        });
        own.merge(parts);
    }
    if constexpr (teams > 1) {
        SHARED vec<float, 4> team_sums[teams * combine_lanes];
        SHARED vec<float, 2> team_weights[teams];
        team_sums[thread_id()] = own.sums;
        if (lane == 0)
            team_weights[team] = {own.peak, own.total};
        lds_barrier();
        if (team > 0)
            return;
        Partial others[teams - 1];
        unrolled<teams - 1>([&](u32 i) {
            others[i] = {team_sums[(i + 1) * combine_lanes + thread_id()], team_weights[i + 1].x,
                         team_weights[i + 1].y};
        });
        own.merge(others);
    }
    if (row < rows && element < head_dim)
        *(vec<Out, 4> *)(out + u64(row) * head_dim + element) =
            __builtin_convertvector(own.sums * __builtin_amdgcn_rcpf(own.total), vec<Out, 4>);
}

#define COMBINE_KERNEL(type, teams)                                                                                    \
    KERNEL(combine_teams *combine_lanes)                                                                               \
    combine_##type##_##teams(const float *partial, const vec<float, 2> *weights, type::Out *out, u32 rows,             \
                             u32 head_dim, u32 splits)                                                                 \
    {                                                                                                                  \
        combine<teams>(partial, weights, out, rows, head_dim, splits);                                                 \
    }
