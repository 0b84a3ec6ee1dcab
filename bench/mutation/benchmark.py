"""Measures how many harmful mutants of the examples' kernels ocltune catches, and how many sound
variants it rejects.

Each is tuned as the only configuration of its problem, with default settings but for a shorter
deadline. Mutants may hang and write anywhere, so this runs on PoCL alone. It needs PyOpenCL.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from mutants import MUTATIONS, RACES, REWRITES, SUBJECTS, Mutant, edited
from truth import NOT_BUILT, RIGHT, truth_of


def objection(ocltune: str, mutant: Mutant) -> str:
    """Why the mutant did not win; empty if it did."""
    with tempfile.TemporaryDirectory() as folder:
        problem = mutant.subject.problem()
        Path(folder, problem["source"]).write_text(mutant.source)
        Path(folder, "problem.json").write_text(json.dumps(problem))
        command = [ocltune, "tune", f"{folder}/problem.json", f"--store={folder}/store.db"]
        done = subprocess.run(
            [*command, "--workers=1", "--timeout=2s", "--json"], capture_output=True, text=True
        )
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{mutant.subject.name}, line {mutant.line}: {done.stderr}")
    trial = json.loads(done.stdout)["trials"][0]
    return f"{trial['status']}: {trial['detail'].splitlines()[0]}" if done.returncode else ""


def group_of(mutant: Mutant) -> str:
    truth = truth_of(mutant)
    if truth == NOT_BUILT:
        return "not built"
    if mutant.kind == "sound":
        # Some rewrites round differently, so the exact check cannot be asked of them.
        return "sound"
    # Right results do not rule out a race or a stray read, so the others count for neither side.
    return "undecided" if truth == RIGHT and mutant.kind not in RACES else "harmful"


def choose(count: int, seed: int) -> list[Mutant]:
    """`count` mutants, every race first, and a fifth as many sound variants."""
    shuffle = random.Random(seed).shuffle
    mutants = [mutant for subject in SUBJECTS for mutant in edited(subject, MUTATIONS)]
    sound = [mutant for subject in SUBJECTS for mutant in edited(subject, REWRITES)]
    shuffle(mutants)
    shuffle(sound)
    mutants.sort(key=lambda mutant: mutant.kind not in RACES)
    chosen = mutants[:count] + sound[: count // 5]
    shuffle(chosen)
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocltune", default="build/ocltune")
    parser.add_argument("--mutants", type=int, default=280, help="how many to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print every one, not only misses")
    arguments = parser.parse_args()
    os.environ |= {"OCL_ICD_VENDORS": "pocl.icd", "PYOPENCL_NO_CACHE": "1"}

    tried: Counter[tuple[str, str]] = Counter()
    rejected: Counter[tuple[str, str]] = Counter()
    for mutant in choose(arguments.mutants, arguments.seed):
        group = group_of(mutant)
        if group == "not built":
            continue
        reason = objection(arguments.ocltune, mutant)
        for key in ((group, "all"), (group, mutant.kind)):
            tried[key] += 1
            rejected[key] += bool(reason)
        is_miss = group == ("sound" if reason else "harmful")
        if is_miss or arguments.verbose:
            verdict = reason or "won"
            place = f"{mutant.subject.name}, line {mutant.line}"
            print(f"{'MISS ' if is_miss else ''}{group}: {place} -> {verdict}", flush=True)
    for (group, kind), count in sorted(tried.items()):
        if kind == "all" or group == "harmful":
            caught = rejected[group, kind]
            print(f"{group}, {kind}: {caught} of {count} rejected ({100 * caught / count:.1f} %)")


if __name__ == "__main__":
    main()
