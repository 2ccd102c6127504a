"""Runs our side, times the peers, and prints the rows."""

import csv
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")

ROOT = Path(__file__).resolve().parents[2]
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
THREADS = int(os.environ.get("RAYON_NUM_THREADS", "1"))


def data(name: str) -> str:
    """A file among the real recordings."""
    return str(Path(os.environ["BEARINGDX_DATA"], name))


def build() -> None:
    command = ["cargo", "build", "--quiet", "--release", "-p", "benches", "-p", "bearingdx-cli"]
    subprocess.run(command, cwd=ROOT, check=True)


def execute(command: list[Any], request: str = "", threads: int = THREADS) -> Any:
    """A program's JSON, with its wall time in `wall` and its peak memory in `megabytes`."""
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    with tempfile.NamedTemporaryFile("r") as memory:
        # GNU time, as a child's own count starts from this process's memory.
        timed = ["/usr/bin/time", "-f", "%M", "-o", memory.name, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, input=request, capture_output=True, text=True, env=environment)
        wall = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(done.stderr)
        return json.loads(done.stdout) | {"wall": wall, "megabytes": int(memory.read()) * 1024e-6}


def binary(*arguments: Any, threads: int = THREADS) -> Any:
    return execute([RELEASE / "bearingdx", *arguments, "--json"], threads=threads)


def ours(task: str, threads: int = THREADS, **fields: Any) -> Any:
    """Runs a task of `src/ours`. Arrays of floats go as files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, value in fields.items():
            if isinstance(value, np.ndarray) and value.dtype.kind == "f":
                value.astype("<f8").tofile(f"{folder}/{name}")
                fields[name] = [f"{folder}/{name}", value.shape[-1]]
            elif isinstance(value, np.ndarray):
                fields[name] = value.tolist()
        return execute([RELEASE / "ours"], json.dumps(fields | {"task": task}), threads)


def best_of(work: Callable[[], T]) -> tuple[float, T]:
    """The shortest of the runs that fit in a second, and a result. `request.rs` times us alike."""
    first, times = time.perf_counter(), []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if time.perf_counter() - first >= (4 if len(times) < 3 else 1):
            return min(times), result


@dataclass
class Windows:
    """What `bearingdx splits` exports: a row of the table for each row of the array."""

    rows: list[dict[str, str]]
    samples: Array

    @classmethod
    def of(cls, manifest: str, *options: str) -> "Windows":
        with tempfile.TemporaryDirectory() as folder:
            table, array = f"{folder}/splits.csv", f"{folder}/windows.npy"
            binary("splits", manifest, *options, "-o", table, "--npy", array)
            with open(table, newline="") as file:
                return cls(list(csv.DictReader(file)), np.load(array))

    def indices(self, side: str, fold: str = "1") -> list[int]:
        return [i for i, row in enumerate(self.rows) if (row["fold"], row["side"]) == (fold, side)]

    def classes(self) -> list[str]:
        return sorted({row["label"] for row in self.rows})

    def side(self, side: str, fold: str = "1") -> tuple[Array, Array]:
        """One side's windows and class numbers."""
        chosen, classes = self.indices(side, fold), self.classes()
        return self.samples[chosen], np.array(
            [classes.index(self.rows[i]["label"]) for i in chosen]
        )


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def compare(work: str, mine: float, peer: str, theirs: float, agree: bool, answers: str) -> None:
    """Prints a ratio. A disagreement is printed too, and fails the run at its end."""
    if not agree:
        DISAGREEMENTS.append(work)
    answers = answers if agree else f"DISAGREE: {answers}"
    row(work, duration(mine), peer, duration(theirs), f"{theirs / mine:.1f}", answers)


DISAGREEMENTS: list[str] = []
