"""Measures the model and the search on examples/gpu_design.

`model`: the error on unseen designs after a random sample. It asks the example's program for the
whole sample at once, which is far quicker than `tune --strategy random`.
`search`: the best design after a number of runs of `tune`, against the best that those runs or
long evolutionary searches find.
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean

from prediction import Row, run_json, score_model, write_rows

EXAMPLE = Path(__file__).parent.parent / "examples/gpu_design"
PROBLEM = EXAMPLE / "gpu_design.json"
Design = dict[str, int]


class Simulator:
    def __init__(self) -> None:
        lines = PROBLEM.read_text().splitlines()
        problem = json.loads("".join(line for line in lines if not line.lstrip().startswith("//")))
        self.values: dict[str, list[int]] = problem["parameters"]
        # The example's expressions are Python too, and each define follows those that it uses.
        steps = [f"{name} = {text}" for name, text in problem["defines"].items()]
        steps.append("fits = " + " and ".join(problem["constraints"]))
        self.rules = compile("\n".join(steps), PROBLEM, "exec")

    def area(self, design: Design) -> float | None:
        scope: dict[str, float] = dict(design)
        exec(self.rules, {}, scope)
        return scope["AREA"] if scope["fits"] else None

    def times_ms(self, designs: list[Design]) -> list[float]:
        lines = (
            " ".join(f"{name}={value}" for name, value in design.items())
            + f" AREA={self.area(design)}\n"
            for design in designs
        )
        command = ["awk", "-f", str(EXAMPLE / "gpu_model.awk")]
        output = subprocess.check_output(command, input="".join(lines), text=True)
        return [json.loads(line)["time_ms"] for line in output.splitlines()]

    def sample(self, count: int, chance: random.Random) -> list[Design]:
        designs: list[Design] = []
        while len(designs) < count:
            design = {name: chance.choice(values) for name, values in self.values.items()}
            if self.area(design):
                designs.append(design)
        return designs

    def rows(self, count: int, chance: random.Random) -> list[Row]:
        designs = self.sample(count, chance)
        return [
            {name: str(value) for name, value in design.items()} | {"time_ms": str(time_ms)}
            for design, time_ms in zip(designs, self.times_ms(designs), strict=True)
        ]

    def evolve(self, generations: int, chance: random.Random) -> float:
        """The best time among 500 new designs a generation, bred from the best 60 so far."""
        known: dict[tuple[int, ...], float] = {}
        designs = self.sample(2000, chance)
        for _ in range(generations):
            keys = (tuple(design.values()) for design in designs)
            known.update(zip(keys, self.times_ms(designs), strict=True))
            parents = sorted(known, key=known.__getitem__)[:60]
            designs = []
            while len(designs) < 500:
                genes = map(chance.choice, zip(*chance.sample(parents, 2), strict=True))
                child = dict(zip(self.values, genes, strict=True))
                for name in chance.sample(list(child), chance.randint(1, 3)):
                    child[name] = chance.choice(self.values[name])
                if tuple(child.values()) not in known and self.area(child):
                    designs.append(child)
        return min(known.values())


def measure_model(program: Path, simulator: Simulator, samples: int, folder: Path) -> None:
    chance = random.Random(1)
    write_rows(folder / "sample.csv", simulator.rows(samples, chance))
    score = score_model(program, [folder / "sample.csv"], simulator.rows(5000, chance), folder)
    print(
        f"{samples} samples: error {score.error:.2%}, coverage {score.coverage:.1%}, "
        f"fit in {score.fit_cpu_s:.1f} CPU s and {score.fit_peak_mib:.0f} MiB"
    )


def measure_search(program: Path, runs: int, repeats: int, bred_ms: float, folder: Path) -> None:
    found_ms: dict[str, list[float]] = {"model": [], "random": []}
    for strategy, times_ms in found_ms.items():
        for seed in range(repeats):
            options = ["--budget", str(runs), "--strategy", strategy, "--seed", str(seed)]
            store = folder / f"{strategy}{seed}.db"
            result = run_json(program, "tune", PROBLEM, *options, "--store", store)
            times_ms.append(result["best"]["time_ms"])
    best_ms = min(bred_ms, *map(min, found_ms.values()))
    print(f"best known: {best_ms} ms")
    for strategy, times_ms in found_ms.items():
        excesses = sorted(time_ms / best_ms - 1 for time_ms in times_ms)
        print(
            f"{strategy}, {runs} runs: {fmean(excesses):.1%} slower on average: "
            + " ".join(f"{excess:.1%}" for excess in excesses)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["model", "search"])
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--samples", type=int, default=45000)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--generations", type=int, default=60)
    arguments = parser.parse_args()
    simulator = Simulator()
    with tempfile.TemporaryDirectory() as name:
        if arguments.what == "model":
            measure_model(arguments.ocltune, simulator, arguments.samples, Path(name))
            return
        bests_ms = [simulator.evolve(arguments.generations, random.Random(i)) for i in range(6)]
        print(f"evolutionary searches: {bests_ms} ms")
        measure_search(
            arguments.ocltune, arguments.runs, arguments.repeats, min(bests_ms), Path(name)
        )


if __name__ == "__main__":
    main()
