"""The readers against SciPy and NumPy."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import io

from harness import Array, best_of, compare, data, ours


def read_mat(path: str) -> list[Array]:
    values = [value for name, value in io.loadmat(path).items() if name[0] != "_"]
    return [value for value in values if value.size > 1]


def read_text(path: str, header: int, delimiter: str | None) -> list[Array]:
    return list(np.loadtxt(path, skiprows=header, delimiter=delimiter).T)


def one(kind: str, path: str, peer: str, read: Callable[[str], list[Array]]) -> None:
    mine = ours("read", path=path)
    np.ones(30 << 17)  # Warms the allocator, as our side does.
    seconds, channels = best_of(lambda: read(path))
    theirs = [np.sqrt(np.mean(channel**2)) for channel in channels[-len(mine["rms"]) :]]
    work = f"read {kind}, {Path(path).stat().st_size / 1e6:.3g} MB"
    compare(
        work, mine["seconds"], peer, seconds, np.allclose(mine["rms"], theirs, 1e-9, 0), "same RMS"
    )


def run() -> None:
    rng, with_header = np.random.default_rng(0), partial(read_text, header=1, delimiter=",")
    one("MAT", data("cwru/105.mat"), "SciPy", read_mat)
    one("text", data("formats/text/clean.csv"), "NumPy", with_header)
    one(
        "text",
        data("ims/2004.02.12.10.32.39"),
        "NumPy",
        partial(read_text, header=0, delimiter=None),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/large.mat"
        for kind, count, packed in [
            ("MAT", 62_500_000, False),
            ("compressed MAT", 20_000_000, True),
        ]:
            io.savemat(path, {"accel": rng.standard_normal(count).round(4)}, do_compression=packed)
            one(kind, path, "SciPy", read_mat)
        block = "".join(f"{a:.6f},{b:.6f}\n" for a, b in rng.standard_normal((100_000, 2)))
        Path(folder, "large.csv").write_text("x,y\n" + block * 263)
        one("text", f"{folder}/large.csv", "NumPy", with_header)
