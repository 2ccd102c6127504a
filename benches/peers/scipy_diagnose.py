"""The analysis behind `bearingdx diagnose`, in NumPy and SciPy, to time against it.

It has the same segments, bands, whitening, speed search, comb search and
rules, in single precision, with the bands of one width transformed in one call. It
returns the verdict alone, so it skips the search for a second fault. The constants are
explained in docs/diagnosis.md.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft  # type: ignore[import-untyped]

Array = NDArray[Any]

ELEMENTS = ("outer", "inner", "ball", "cage")
HARMONICS = np.arange(1, 5)
MAINS = (50.0, 60.0)
SIGNIFICANT, FOUND, STRONG, EQUAL = 20.0, 4.0, 0.1, 2 / 3


def floor_of(power: Array, starts: Array) -> Array:
    """The running geometric mean along the last axis, over blocks at `starts`."""
    count = power.shape[-1]
    edges = np.append(starts, count)
    logs = np.add.reduceat(np.log(power + np.float32(1e-30)), starts, axis=-1)
    levels = np.exp(logs / np.diff(edges).astype(np.float32))
    centres = (edges[:-1] + edges[1:]) // 2
    knots = np.concatenate(([0], centres, [count]))
    levels = np.concatenate((levels[..., :1], levels, levels[..., -1:]), axis=-1)
    runs = np.diff(knots)
    slopes = np.diff(levels, axis=-1) / np.maximum(runs, 1).astype(np.float32)
    steps = (np.arange(count) - np.repeat(knots[:-1], runs)).astype(np.float32)
    starting = np.repeat(levels[..., :-1], runs, -1)
    return np.asarray(starting + np.repeat(slopes, runs, -1) * steps)


def mean_over_geometric(count: Any) -> Any:
    """The mean of a noise bin averaged over `count` spectra, over its geometric mean."""
    return count / (count - 0.5 + 0.06 / count)


def transform(segment: Array, taper: Array) -> Array:
    """The spectrum of a segment at unit scale, without its last bin."""
    centred = segment - segment.mean()
    scale = max(np.abs(centred).max(), 1e-300) * np.sqrt(len(segment))
    size = fft.next_fast_len(len(segment), real=True)
    return np.asarray(fft.rfft((centred / scale).astype(np.float32) * taper, size)[:-1])


def sine_taper(length: int) -> Array:
    """The taper whose square is Hann's."""
    return np.sin((np.arange(length, dtype=np.float32) + 0.5) * (np.pi / length))


def squared(values: Array) -> Array:
    """Squared magnitudes."""
    return np.asarray(values.real**2 + values.imag**2)


def excess_kurtosis(envelopes: Array, padding: float) -> Array:
    """The kurtosis of each tapered squared envelope, less that of Gaussian noise."""
    second = np.einsum("...i,...i", envelopes, envelopes) * envelopes.shape[-1]
    return np.asarray(second / (envelopes.sum(-1) ** 2 + 1e-30) / (1.5 * padding) - 2)


def whiten(bins: Array, spacing: int) -> tuple[Array, Array, float]:
    """The bins with tones clipped, those flattened too, and their share of hiss."""
    power, count = squared(bins), len(bins)
    step, spacing = max(count // 128, 32), max(spacing, 32)
    noise = floor_of(power, np.arange(0, max(count - step // 2, 1), step))
    noise *= mean_over_geometric(1.0)
    tallest = np.maximum.reduceat(power, np.arange(0, count, spacing))
    lines = np.sort(sliding_window_view(np.pad(tallest, 3), 7))[:, 2]
    ceiling = np.maximum(np.repeat(lines, spacing)[:count], 4.6 * noise)
    toneless = bins * np.sqrt(ceiling / np.maximum(power, ceiling))
    white = noise[: count // 16 * 16].reshape(16, -1).mean(1).min() * count
    hiss = min(float(white / (np.minimum(power, ceiling).sum() + 1e-30)), 1.0)
    return toneless, toneless / np.sqrt(noise), hiss


class Tracks:
    """Mean power spectra, one a row, with their floors."""

    def __init__(self, power: Array, levels: Array) -> None:
        self.power = power
        self.averages = np.maximum(levels.sum(0) ** 2 / ((levels**2).sum(0) + 1e-60), 1)
        self.floor = np.ones_like(power)
        reaches = power.shape[1] - (power[:, ::-1] > 0).argmax(1)
        for reach in np.unique(reaches):
            starts = [0]
            while starts[-1] + 1.5 * max(starts[-1] // 2, 32) <= reach - 2:
                starts.append(starts[-1] + max(starts[-1] // 2, 32))
            rows = reaches == reach
            self.floor[rows, 2:reach] = floor_of(power[rows, 2:reach], np.array(starts))
        self.floor *= mean_over_geometric(self.averages)[:, None]
        self.ratio = np.clip(power / self.floor, 1, 1e6)

    def surprise(self, row: Any, ratio: Any) -> Any:
        """Minus the logarithm of a bound on the chance that noise reaches `ratio`."""
        return self.averages[row] * (ratio - 1 - np.log(ratio))

    def summits(self, row: int, bins: Array) -> Array:
        """The positions of the peaks at `bins`, refined by a parabola."""
        around = self.power[row].take(bins + np.array([[-1], [0], [1]]), mode="clip")
        left, middle, right = np.log(around + 1e-30)
        peak = (middle > left) & (middle >= right)
        curve = np.where(peak, left - 2 * middle + right, -1)
        return np.asarray(bins + peak * 0.5 * (left - right) / curve)

    def shares(self, position: float, padding: float) -> Array:
        """Each row's share of power in impacts at `position`."""
        lines = []
        for at in position * HARMONICS:
            centre, width = int(at + 0.5), max(int(at * 0.005 + 0.5), 1)
            span = slice(max(centre - width, 2), centre + width + 1)
            margin = 1 + 2 / np.sqrt(self.averages * (width + 0.5))
            excess = self.power[:, span].sum(1) - margin * self.floor[:, span].sum(1)
            lines.append(np.maximum(excess, 0))
        power = np.minimum(lines, 4 * lines[0]).sum(0)
        return np.asarray(np.sqrt(power / (1.5 * padding * len(HARMONICS))) / 2)


@dataclass(frozen=True)
class Comb:
    """Harmonics of one fundamental, whose position is in bins."""

    position: float = 0.0
    band: int = 0
    significance: float = 0.0
    strength: float = 0.0

    def reaches(self, strength: float, significance: float = SIGNIFICANT) -> bool:
        """Whether it is as strong and as significant as this."""
        return self.strength >= strength and self.significance >= significance


def significance_of(lines: Array) -> Array:
    """The significance of combs from that of their lines, along the last axis."""
    ranked = np.sort(lines)
    total = ranked[..., :-1].sum(-1) + ranked[..., -2]
    return np.asarray(np.minimum(total, lines[..., 0] * SIGNIFICANT / FOUND))


class Survey:
    """Squared envelope spectra in a tree of bands. Frequencies are in bins."""

    def __init__(self, samples: Array, turn: float, fastest: float) -> None:
        total = len(samples)
        wanted = int(np.clip(min(128 * turn, max(1 << 18, 48 * turn)), 1024, 1 << 22))
        count = min(max(-(-2 * total // wanted), 2) - 1, max(-(-total // wanted), 7))
        length = min(2 * total // (count + 1), wanted)
        self.size = fft.next_fast_len(length, real=True)
        self.padding, self.stated = self.size / length, self.size / turn
        half, spacing = self.size // 2, int(self.stated * fastest)
        reach = min(int(self.stated * (4.4 * fastest + 2)), half // 2)
        widths = [half >> level for level in range(8)]
        widths = widths[:1] + [w for w in widths[1:] if w >= max(4 * spacing, 128)]
        counts = [min(7, (2 << level) - 1) for level in range(len(widths))]
        self.bands = sum(counts)

        # Rows: the whitened bands, the plain ones, the toneless whole, the signal.
        summed = np.zeros((2 * self.bands + 2, reach), np.float32)
        taper, levels, kurtosis, hiss = sine_taper(length), [], [], []
        for start in np.linspace(0, total - length, count).astype(int):
            plain = transform(samples[start : start + length], taper)
            toneless, whitened, share = whiten(plain, spacing)
            views = np.stack((whitened, plain, toneless))
            spectra, first = np.zeros_like(summed), 0
            for width, many in zip(widths, counts, strict=True):
                kept = min(reach, width // 2)
                taken = views if first == 0 else views[:2]
                bands = sliding_window_view(taken, width, -1)[:, :: width // 2][:, :many]
                spare = 0 if kept <= width // 16 else kept
                size = fft.next_fast_len(width + spare, real=True)
                envelopes = squared(fft.ifft(bands[..., : size - kept], size))
                if first == 0:
                    kurtosis.append(excess_kurtosis(envelopes[0, 0], self.padding))
                lines = fft.rfft(envelopes, overwrite_x=True)[..., :kept]
                depths = squared(lines * (2 / (lines[..., :1].real + 1e-30)))
                for view, depth in enumerate(depths):
                    row = view * self.bands + first
                    spectra[row : row + many, 2:kept] = depth[:, 2:]
                first += many
            spectra[-1] = squared(plain[:reach])
            summed += spectra
            levels.append(spectra.sum(1))
            hiss.append(share)
        self.tracks = Tracks(summed / count, np.array(levels, np.float64))
        self.kurtosis, self.hiss = float(np.mean(kurtosis)), float(np.mean(hiss))

    def comb(self, low: float, high: float) -> Comb:
        """The clearest comb in any band with a fundamental in this range."""
        tracks = self.tracks
        steps = np.arange(max(int(4 * low + 0.5), 8), int(4 * high + 0.5) + 1)
        if not len(steps):
            return Comb()
        bins = (HARMONICS[:, None] * steps + 2) // 4
        ratios = tracks.ratio[: self.bands].take(bins, axis=1, mode="clip")
        band, best = divmod(int((ratios.prod(1) * ratios[:, 0]).argmax()), len(steps))
        near = bins[:, best, None] + np.array([-1, 0, 1])
        heights = tracks.ratio[band].take(near, mode="clip")
        peaks = tracks.summits(band, near[:, 0] + heights.argmax(1))
        heights = heights.max(1)
        weights = np.log(heights) * (tracks.surprise(band, heights) >= FOUND) * HARMONICS
        total = weights @ HARMONICS
        position = float(weights @ peaks / total if total else steps[best] / 4)

        shares = tracks.shares(position, self.padding)
        whitened = shares[: self.bands].max()
        plain = np.minimum(shares[self.bands : -2], 3 * whitened)
        toneless = min(shares[-2] / (1 - min(self.hiss, 0.95)), 1)
        strength = (max(whitened, plain.max()) + max(plain[0], toneless)) / 2
        significance = significance_of(tracks.surprise(band, ratios[band, :, best]))
        return Comb(position, band, float(significance), float(strength))

    def sideband_pairs(self, comb: Comb, spacing: float) -> int:
        """How many harmonics have a line `spacing` away on both sides."""
        centres = comb.position * HARMONICS[:, None] + np.array([-spacing, spacing])
        near = np.rint(centres).astype(int)[..., None] + np.array([-1, 0, 1])
        heights = self.tracks.ratio[comb.band].take(near, mode="clip").max(-1)
        return int((self.tracks.surprise(comb.band, heights) >= FOUND).all(1).sum())

    def could_show(self, position: float) -> bool:
        """Whether the weakest fault would make a significant comb here."""
        bins = np.rint(position * HARMONICS).astype(int)
        floors = self.tracks.floor[: self.bands].take(bins, axis=1, mode="clip")
        rows = np.arange(self.bands)[:, None]
        lines = self.tracks.surprise(rows, 1 + (2 * STRONG) ** 2 / floors)
        return bool(significance_of(lines).max() >= SIGNIFICANT)

    def shaft_peaks(self, row: int, harmonics: int) -> Array:
        """Rows of harmonic number, position and log ratio, for likely shaft lines."""
        high = self.stated * 1.063
        ratio = self.tracks.ratio[row, : int(harmonics * high) + 3]
        bins = 1 + np.flatnonzero((ratio[1:-1] > ratio[:-2]) & (ratio[1:-1] >= ratio[2:]))
        bins = bins[self.tracks.surprise(row, ratio[bins]) >= 7]
        positions, ks = self.tracks.summits(row, bins), np.arange(1, harmonics + 1)
        k, at = np.nonzero(abs(positions / ks[:, None] - self.stated) <= high - self.stated)
        peaks = np.column_stack((ks[k], positions[at], np.log(ratio[bins[at]])))
        return peaks

    def shaft(self, mains: Array) -> float | None:
        """The shaft's frequency from its own harmonics."""
        envelopes = (self.shaft_peaks(band, 3) for band in range(self.bands))
        best = max(envelopes, key=lambda peaks: fit_shaft(peaks, 1)[1])
        peaks = np.vstack((self.shaft_peaks(-1, 10), best))
        at = peaks[:, 1:2]
        hums = (abs(at - np.rint(at / mains) * mains) <= 0.4 + 0.001 * at).any(1)
        return fit_shaft(peaks[~hums], 3)[0] or fit_shaft(peaks, 3)[0] or None


def fit_shaft(peaks: Array, least: int) -> tuple[float, float]:
    """The best supported fundamental that explains `least` peaks, and its support."""
    if len(peaks) < least:
        return 0.0, 0.0
    k, position, height = peaks.T
    expected = (position / k)[:, None] * k
    match = abs(position - expected) <= 0.4 + 0.001 * expected
    coprime = k[:, None] % np.array([2, 3, 5, 7]) != 0
    support = ((match * height / k) @ coprime).min(1)
    support *= (match.sum(1) >= least) & (match & (k <= 3)).any(1)
    weights = match[support.argmax()] * height * k
    if support.max() <= 0:
        return 0.0, 0.0
    return float(weights @ position / (weights @ k)), float(support.max())


class Search:
    """Finds each element's comb, and passes over those that something else explains."""

    def __init__(self, survey: Survey, rate: float, orders: Sequence[float]) -> None:
        self.survey, self.mains = survey, np.array(MAINS) * survey.size / rate
        self.orders = (orders[0], orders[1], 2 * orders[2], orders[3])
        found = survey.shaft(self.mains)
        self.measured, self.shaft = found is not None, found or survey.stated
        self.slower = [self.shaft] * self.measured + list(2 * self.mains)
        cage, _ = self.element(3)
        self.slower += [cage.position] * cage.reaches(0.8 * STRONG)

    def coincide(self, a: float, b: float, fraction: float) -> bool:
        """Whether two frequencies are one."""
        return bool(abs(a - b) <= self.survey.padding / 2 + fraction * a)

    def strength_at(self, position: float) -> float:
        """The strength of the comb nearest `position`."""
        return self.survey.comb(position * 0.995, position * 1.005).strength

    def pairs(self, element: int | None, comb: Comb) -> int:
        """The pairs of sidebands from the load zone, if `comb` is `element`'s."""
        if element not in (1, 2):
            return 0
        shaft = self.shaft if self.measured else comb.position / self.orders[element]
        spacing = shaft * (1 if element == 1 else self.orders[3])
        return self.survey.sideband_pairs(comb, spacing)

    def is_overtone(self, comb: Comb) -> bool:
        """Whether the comb is one of a run of equal harmonics of something slower."""
        for base in self.slower:
            k = round(comb.position / base)
            if k >= 2 and self.coincide(comb.position, k * base, 0.01):
                weaker = min(self.strength_at((k + side) * base) for side in (-1, 1))
                if weaker >= EQUAL * comb.strength:
                    return True
        return False

    def has_rival(self, comb: Comb, element: int | None) -> bool:
        """Whether the comb may as well be the shaft's or the mains'."""
        at, modulated = comb.position, self.pairs(element, comb) > 1
        harmonic = round(at / self.shaft) * self.shaft
        if self.measured and self.coincide(at, harmonic, 0.001):
            return not (modulated and element == 2)
        hums = (self.coincide(at, hum, 0.001) for hum in (*self.mains, *2 * self.mains))
        return any(hums) and not modulated

    def between(self, low: float, high: float, element: int | None) -> tuple[Comb, float]:
        """The clearest unexplained comb in a range, and the strength of a disputed one."""
        waiting = [(low, high, self.survey.comb(low, high))]
        weak: list[Comb] = []
        disputed = 0.0
        for _ in range(12):
            if not waiting:
                break
            waiting.sort(key=lambda entry: entry[2].significance)
            low, high, comb = waiting.pop()
            if not comb.reaches(0.8 * STRONG):
                weak.append(comb)
                if not comb.reaches(0):
                    break
            elif not self.is_overtone(comb):
                if not self.has_rival(comb, element):
                    return comb, disputed
                disputed = disputed or comb.strength
            clear = 2 * self.survey.padding + 0.005 * comb.position
            sides = ((low, comb.position - clear), (comb.position + clear, high))
            waiting += [(a, b, self.survey.comb(a, b)) for a, b in sides if a < b]
        return (weak[0] if weak else Comb()), disputed

    def element(self, element: int) -> tuple[Comb, float]:
        """What lies where `element` would strike."""
        tolerance, order = 0.025 if self.measured else 0.075, self.orders[element]
        slow, fast = sorted((order * self.shaft, order * self.survey.stated))
        return self.between(slow * (1 - tolerance), fast * (1 + tolerance), element)

    def attribute(self, comb: Comb, combs: Sequence[Comb], elsewhere: Comb) -> str:
        """The element that the strongest comb belongs to."""
        turns = round((comb.position - elsewhere.position) / self.shaft)
        carrier = elsewhere.reaches(max(STRONG, comb.strength / EQUAL)) and turns != 0
        sideband = elsewhere.position + turns * self.shaft
        if carrier and self.coincide(comb.position, sideband, 0.005):
            return "inconclusive"
        fits = [abs(comb.position / (o * self.shaft) - 1) <= 0.02 for o in self.orders]
        if self.measured and not any(fits[:3]) and not comb.reaches(2 * STRONG):
            return "inconclusive"
        claims = [e for e in range(3) if self.coincide(combs[e].position, comb.position, 0.005)]
        modulated = [e for e in claims if self.pairs(e, comb)]
        plain = [e for e in claims if e == 0 and not modulated]
        for chosen in (claims, modulated, plain, [e for e in claims if fits[e]]):
            if len(chosen) == 1:
                return ELEMENTS[chosen[0]]
        return "inconclusive"

    def verdict(self) -> str:
        """The decision."""
        survey = self.survey
        combs, disputed = zip(*map(self.element, range(4)), strict=True)
        top = 1.5 * max(self.orders) * self.shaft
        elsewhere, _ = self.between(1.5 * self.shaft, top, None)
        faults = [comb for comb in combs[:3] if comb.reaches(STRONG)]
        if faults:
            comb = max(faults, key=lambda fault: fault.strength)
            if max(disputed) > comb.strength:
                return "inconclusive"
            return self.attribute(comb, combs, elsewhere)
        if combs[3].reaches(2 * STRONG):
            sharp = self.strength_at(3 * combs[3].position) >= EQUAL * combs[3].strength
            return "cage" if sharp else "inconclusive"
        near = (
            comb.reaches(0.8 * STRONG * margin, SIGNIFICANT / 2)
            or (survey.hiss > 0.75 and comb.reaches(0))
            for comb, margin in zip(combs, (1, 1, 1, 2), strict=True)
        )
        doubt = any(disputed) or elsewhere.reaches(STRONG) or any(near) or survey.kurtosis > 2
        visible = all(survey.could_show(order * self.shaft) for order in self.orders)
        return "healthy" if visible and not doubt else "inconclusive"


def diagnose(samples: Array, rate: float, rpm: float, orders: Sequence[float]) -> str:
    """The verdict on a recording. `orders` are BPFO, BPFI, BSF and FTF per turn."""
    turn = rate * 60 / rpm
    if len(samples) < max(10 * turn, 256) or samples.min() == samples.max():
        return "inconclusive"
    survey = Survey(samples, turn, max(orders[0], orders[1], 2 * orders[2]))
    return Search(survey, rate, orders).verdict()
