"""Matching pursuit and SI-KSVD as a careful user of SciPy and Numba would write them."""

import numpy as np
from numba import njit
from scipy import fft, linalg

from harness import THREADS, Array


@njit(fastmath=True)
def steps(correlations: Array, table: Array, events: Array) -> None:
    """Fills `events` with (atom, shift, weight), updating the correlations from the table."""
    atoms, shifts = correlations.shape
    reach = table.shape[2] // 2
    for event in events:
        best, atom, shift = -1.0, 0, 0
        for k in range(atoms):
            for t in range(shifts):
                if abs(correlations[k, t]) > best:
                    best, atom, shift = abs(correlations[k, t]), k, t
        weight = correlations[atom, shift]
        event[0], event[1], event[2] = atom, shift, weight
        for k in range(atoms):
            for t in range(max(0, shift - reach), min(shifts, shift + reach + 1)):
                correlations[k, t] -= weight * table[atom, k, t - shift + reach]


def pursue(windows: Array, atoms: Array, count: int) -> Array:
    """Each window's events on unit atoms, by single-precision FFTs as ours are."""
    length = atoms.shape[1]
    size = fft.next_fast_len(windows.shape[1], real=True)
    table = np.array([[np.correlate(a, b, "full") for b in atoms] for a in atoms], np.float32)
    spectra = fft.rfft(atoms.astype(np.float32), size).conj()
    events = np.zeros((len(windows), count, 3))
    for spectrum, own in zip(fft.rfft(windows.astype(np.float32), size), events, strict=True):
        correlations = fft.irfft(spectrum * spectra, size, workers=THREADS)
        steps(correlations[:, : windows.shape[1] - length + 1], table, own)
    return events


@njit(fastmath=True)
def add(residuals: Array, atom: Array, owners: Array, shifts: Array, weights: Array) -> None:
    for i in range(len(owners)):
        for t in range(len(atom)):
            residuals[owners[i], shifts[i] + t] += weights[i] * atom[t]


def occurrences(events: Array, atom: int) -> tuple[Array, Array, Array]:
    owners, places = np.nonzero(events[:, :, 0] == atom)
    return owners, events[owners, places, 1].astype(np.int64), events[owners, places, 2]


def residuals_of(windows: Array, atoms: Array, events: Array) -> Array:
    residuals = windows.copy()
    for index, atom in enumerate(atoms):
        owners, shifts, weights = occurrences(events, index)
        add(residuals, atom, owners, shifts, -weights)
    return residuals


def learn(windows: Array, count: int, length: int, sparsity: int, rounds: int = 20) -> Array:
    """Pooled SI-KSVD, with the leading singular vector from power steps."""
    rng = np.random.default_rng(0)
    patches = np.lib.stride_tricks.sliding_window_view(windows, length, axis=1)
    atoms = patches[
        rng.integers(len(windows), size=count), rng.integers(patches.shape[1], size=count)
    ]
    atoms /= linalg.norm(atoms, axis=1, keepdims=True)
    for _ in range(rounds):
        events = pursue(windows, atoms, sparsity)
        residuals = residuals_of(windows, atoms, events)
        patches = np.lib.stride_tricks.sliding_window_view(residuals, length, axis=1)
        for index, atom in enumerate(atoms):
            owners, shifts, weights = occurrences(events, index)
            if len(owners):
                own = patches[owners, shifts] + np.outer(weights, atom)
                add(residuals, atom, owners, shifts, weights)
                for _ in range(3):
                    atom[:] = own.T @ (own @ atom)
                    atom /= linalg.norm(atom)
                add(residuals, atom, owners, shifts, -(own @ atom))
    return np.asarray(atoms)


def l1_features(windows: Array, atoms: Array, sparsity: int) -> Array:
    events = pursue(windows, atoms, sparsity)
    return np.array([np.bincount(e[:, 0].astype(int), abs(e[:, 2]), len(atoms)) for e in events])
