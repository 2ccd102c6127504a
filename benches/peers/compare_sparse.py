"""Shift-invariant pursuit and learning against SciPy with Numba, SPORCO and alphacsc."""

import numpy as np
from alphacsc import learn_d_z_multi
from sporco.dictlrn.cbpdndl import ConvBPDNDictLearn

import numba_siksvd
from harness import THREADS, Array, Windows, best_of, compare, data, ours


def residual(windows: Array, atoms: Array, steps: int) -> float:
    """The share of the energy that one pursuit leaves with anybody's atoms."""
    atoms = atoms / np.linalg.norm(atoms, axis=1, keepdims=True)
    left = numba_siksvd.residuals_of(windows, atoms, numba_siksvd.pursue(windows, atoms, steps))
    return float(np.sum(left**2) / np.sum(windows**2))


def sporco(windows: Array, start: Array) -> Array:
    settings = {"Verbose": False, "MaxMainIter": 100, "CBPDN": {"rho": 100.0}}
    options = ConvBPDNDictLearn.Options(settings, dmethod="cns")
    signals, first = windows.T.astype(np.float32), start.T.astype(np.float32)
    solver = ConvBPDNDictLearn(first, signals, 4.0, options, dmethod="cns", dimK=1, dimN=1)
    return np.asarray(solver.solve().squeeze().T, dtype=float)


def alphacsc(windows: Array, start: Array, rounds: int = 3) -> Array:
    options = {"rank1": False, "solver_d": "fista", "reg": 0.3, "verbose": 0, "n_jobs": THREADS}
    found = learn_d_z_multi(
        windows[:, None], *start.shape, n_iter=rounds, D_init=start[:, None], **options
    )
    return np.asarray(found[2][:, 0])


def learning(windows: Array) -> None:
    windows = windows / windows.std()
    start = windows[::40, :256] / np.linalg.norm(windows[::40, :256], axis=1, keepdims=True)
    numba_siksvd.learn(windows[:2], 4, 256, 10, 1)
    alphacsc(windows[:2], start, 1)
    for peer, learn in [
        ("NumPy and Numba", lambda: numba_siksvd.learn(windows, 4, 256, 10)),
        ("SPORCO", lambda: sporco(windows, start)),
        ("alphacsc", lambda: alphacsc(windows, start)),
    ]:
        seconds, atoms = best_of(learn)
        theirs = residual(windows, atoms, 10)
        # The work is to reach the peer's residual, so take the first setting that does.
        for rounds in [5, 10, 20, 40]:
            mine = ours("siksvd", windows=windows, params={"rounds": rounds, "sparsity": 10})
            left = residual(windows, np.array(mine["atoms"]), 10)
            if left <= theirs:
                break
        answers = f"residual {left:.3f} in {rounds} rounds, and {theirs:.3f}"
        work = "learn 4 atoms of 256 from 150 windows"
        compare(work, mine["seconds"], peer, seconds, left <= theirs, answers)


def pursuit(windows: Array, count: int, length: int, steps: int) -> None:
    atoms = windows[:: len(windows) // count, :length][:count]
    atoms = atoms / np.linalg.norm(atoms, axis=1, keepdims=True)
    mine = ours("mp", windows=windows, atoms=atoms, steps=steps, ffts=True)
    seconds, events = best_of(lambda: numba_siksvd.pursue(windows, atoms, steps))
    chosen = [[(event["atom"], event["shift"]) for event in code] for code in mine["codes"]]
    same = np.mean([np.array_equal(a, b[:, :2]) for a, b in zip(chosen, events, strict=True)])
    work, each = f"MP, window of {windows.shape[1]}, {count} atoms of {length}", 1 / len(windows)
    answers = f"same events in {same:.1%} of windows"
    compare(
        work, mine["seconds"] * each, "SciPy and Numba", seconds * each, bool(same > 0.98), answers
    )
    if THREADS == 1 and windows.shape[1] == 2048:
        compare(work, mine["seconds"] * each, "bare FFTs", mine["fft_seconds"] * each, True, "")


def run() -> None:
    options = ["--method", "siksvd-svm", "--preset", "paper", "--split", "time"]
    windows, labels = Windows.of(data("cwru-4class.csv"), *options).side("train")
    pursuit(windows, 16, 256, 10)
    pursuit(windows.ravel()[: 200 * 5003].reshape(200, 5003), 7, 45, 60)
    learning(windows[labels == 2])
