#!/usr/bin/env bash
# One inference that requeues itself at the time limit, and goes on from its finished shards on any node.
# Usage: sbatch deploy/slurm/infer.sbatch EXPRESSION --regulators FILE -o NETWORK [flags of infer]
#SBATCH --job-name=grnforge
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
set -uo pipefail

# sbatch passes on the environment, and a job on a server would be deleted at each time limit.
unset GRNFORGE_SERVER
# The directory must be on a file system that all nodes share.
grnforge infer --work-dir "${GRNFORGE_WORK_DIR:-$SLURM_SUBMIT_DIR}" "$@" &
infer=$!
trap 'kill "$infer"; wait "$infer" || scontrol requeue "$SLURM_JOB_ID"; exit' USR1
wait "$infer"
