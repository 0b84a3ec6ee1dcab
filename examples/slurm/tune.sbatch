#!/bin/bash
# Tunes a problem with one worker for each task of the allocation:
#
#   sbatch --ntasks=8 --gpus-per-task=1 examples/slurm/tune.sbatch PROBLEM --budget 300
#
# A job that is pre-empted and requeued resumes from the store.
#SBATCH --job-name=ocltune
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

# --exact keeps each step to one task's share of the allocation, so that the steps run side by side.
# Where the job has --mem, the first step would take it all; --mem=0 lets the steps share it.
exec "${OCLTUNE:-ocltune}" tune "$@" --workers "$SLURM_NTASKS" \
  --launcher "srun --unbuffered --exact ${SLURM_MEM_PER_NODE:+--mem=0} -N1 -n1 --cpus-per-task=${SLURM_CPUS_PER_TASK:-1}"
