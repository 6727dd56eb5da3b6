# Fits a worker to its allocation. "$@" holds the server's options for it; of two options, the later wins.
# shellcheck shell=sh disable=SC2154 # slurm_script.c sets program and job_seconds
set -eu
slots=$SLURM_CPUS_ON_NODE

memory_mib=${SLURM_MEM_PER_CPU:-$((${SLURM_MEM_PER_NODE:-0} / slots))}
[ "$memory_mib" = 0 ] || set -- --job-memory "${memory_mib}MiB" "$@"

end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs "$SLURM_JOB_ID" --format %e)
case $end in
[0-9]*)
    # The margin allows for clocks that differ. A job that no allocation could finish must fail, or it would be handed
    # from one to the next for ever.
    deadline=$((end - 10))
    longest=$(((deadline - $(date +%s)) * 3 / 4))
    [ "$longest" -ge "$job_seconds" ] || set -- "$@" --job-seconds "$longest"
    set -- "$@" --deadline "$deadline"
    ;;
esac

exec "$program" worker --name "slurm-$SLURM_JOB_ID@$SLURMD_NODENAME" --slots "$slots" --nice 0 "$@"
