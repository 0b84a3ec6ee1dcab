#!/usr/bin/env bash
# Starts a two-node Slurm cluster on 127.0.0.1, tunes on it, cancels one step in mid-run, and checks
# that every trial is in the store exactly once. It changes nothing outside a temporary folder.
#
#   apt install slurmctld slurmd slurm-client munge python3
#   scripts/slurm_check.sh [OCLTUNE]    # as root, which slurmd needs to start tasks
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
OCLTUNE=$(realpath "${1:-$repository/build/ocltune}")
port=${SLURM_CHECK_PORT:-26817}

fail() {
  echo "slurm_check: $*" >&2
  exit 1
}

# Tries a command ten times a second, for up to a minute.
await() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.1
  done
  tail -n 20 ./*.log >&2
  fail "gave up waiting for: $*"
}

stop() {
  scancel --me 2>/dev/null && (await has_no_jobs) || true
  # shellcheck disable=SC2046
  kill $(jobs -p) 2>/dev/null || true
  wait
  rm -rf "$folder"
}

has_no_jobs() { [[ -z $(squeue --noheader) ]]; }
has_idle_nodes() { [[ $(sinfo --noheader --states=idle --format=%D 2>/dev/null) == 2 ]]; }
has_runs() { [[ -e runs && $(wc -l <runs) -ge $1 ]]; }

start_cluster() {
  cat >slurm.conf <<END
ClusterName=loopback
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd-%n.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SlurmdParameters=config_overrides
NodeName=n1 NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) Port=$((port + 1)) CPUs=2 RealMemory=1000
NodeName=n2 NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) Port=$((port + 2)) CPUs=2 RealMemory=1000
PartitionName=all Nodes=n1,n2 Default=YES State=UP
END
  mkdir state spool-n1 spool-n2
  mungekey --create --keyfile="$folder/munge.key"
  munged --foreground --socket="$folder/munge.socket" --key-file="$folder/munge.key" \
    --pid-file="$folder/munged.pid" --seed-file="$folder/munged.seed" 2>munged.log &
  await test -S munge.socket
  slurmctld -D >/dev/null 2>&1 &
  for node in n1 n2; do slurmd -D -N "$node" >/dev/null 2>&1 & done
  await has_idle_nodes
}

# check_store NAME TRIALS LOST: reads NAME.json and NAME.db.
check_store() {
  python3 - "$@" <<'END'
import json, sqlite3, sys

name, planned, lost = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
result = json.load(open(f"{name}.json"))
stored = sqlite3.connect(f"{name}.db").execute("SELECT config, status FROM trials").fetchall()
workers = result["workers"]
assert len(result["trials"]) == len(stored) == len(dict(stored)) == planned, stored
assert {status for _, status in stored} <= {"ok", "too_slow"}, stored
assert sum(worker["trials"] for worker in workers) >= planned, workers
assert sum(worker["lost"] for worker in workers) == lost, workers
assert {worker["name"].split()[-1] for worker in workers} == {"n1", "n2"}, workers
print(f"{name}: {planned} trials, each once and none failed; {len(workers)} workers, {lost} lost")
END
}

((EUID == 0)) || fail "run it as root"
for program in munged slurmctld slurmd srun python3; do
  command -v "$program" >/dev/null ||
    fail "$program is missing; apt install slurmctld slurmd slurm-client munge python3"
done
# Slurm binds to the address of the host's name, so that must be the loopback's.
if [[ $(getent ahostsv4 "$(hostname)") != "127.0.0.1 "* ]]; then
  [[ $(hostname) != localhost ]] || fail "localhost is not 127.0.0.1"
  exec unshare --uts sh -c 'hostname localhost && exec "$@"' - "$0" "$OCLTUNE"
fi
folder=$(mktemp -d)
export OCLTUNE SLURM_CONF=$folder/slurm.conf
cd "$folder"
# munged refuses a socket that its clients could not reach.
chmod 755 .
trap stop EXIT
start_cluster

cat >sleeper.sh <<'END'
echo "$SLURM_JOB_ID.$SLURM_STEP_ID $1" >>runs
sleep 0.$((3 + $1 % 4))
echo $((100 + ($1 - 17) * ($1 - 17)))
END
cat >sleeper.problem <<'END'
{"parameters": {"X": "range(40)"}, "command": ["sh", "sleeper.sh", "{X}"]}
END

echo "A command, from the sbatch example, with one step cancelled"
sbatch --quiet --ntasks=4 --mem=800 --output=batch.json --error=batch.log \
  "$repository/examples/slurm/tune.sbatch" sleeper.problem --budget 40 --store batch.db --json
await has_runs 12
[[ $(cut -d ' ' -f 1 runs | sort -u | wc -l) == 4 ]] || fail "the four steps do not run side by side"
scancel "$(tail -n 1 runs | cut -d ' ' -f 1)"
await has_no_jobs
grep Lost batch.log
check_store batch 40 1

echo "A kernel, with a job for each worker, two of which never leave the queue"
"$OCLTUNE" tune "$repository/examples/transpose/transpose.json" --budget 12 --store kernel.db \
  --workers 4 --launcher 'srun --unbuffered -N1 -n1 --exclusive' --json >kernel.json
check_store kernel 12 0
await has_no_jobs

echo "A launcher that cannot start"
"$OCLTUNE" tune sleeper.problem --store none.db --workers 4 --launcher 'srun -p none' 2>&1 |
  tee refusal.log || true
[[ $(grep -c 'invalid partition specified' refusal.log) == 1 ]] || fail "expected its error once"
echo "Passed"
