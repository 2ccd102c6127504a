"""Stores what LIBSVM, PyWavelets and scikit-learn give on small generated inputs.

`cargo test` compares against these files, so that it needs no Python.
"""

import itertools
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pywt
from libsvm import svmutil
from sklearn.decomposition import PCA
from sklearn.linear_model import orthogonal_mp

from libsvm_tools import dual_objectives

CRATES = Path(__file__).resolve().parents[2] / "crates"
CORNERS_AND_MIDDLE = [*itertools.product([2.0**-10, 2.0**10], repeat=2), (1.0, 1.0)]


def svm_case(rng: np.random.Generator, sizes: list[int]) -> dict[str, Any]:
    """Overlapping classes with a constant column and duplicate rows, some in two classes."""
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    samples = rng.random((len(sizes), 4))[labels] + 0.2 * rng.standard_normal((len(labels), 4))
    samples[:, 2] = 0.5
    samples[-6:] = samples[:6]
    samples = samples.round(2)
    tests = (samples[::9] + 0.05 * rng.standard_normal(samples[::9].shape)).round(2)[:6]

    options = [f"-c {c} -g {gamma}" for c, gamma in CORNERS_AND_MIDDLE]
    if len(sizes) <= 3:
        options += ["-t 0 -c 4", "-t 1 -d 3 -r 1 -g 0.5 -c 2", "-g 2 -c 2 -w0 5 -w1 0.5"]
    fits, files = [], []
    for option in options:
        model = svmutil.svm_train(labels, samples, option + " -e 1e-7 -q")
        classes, _, decisions = svmutil.svm_predict([], tests, model, "-q")
        fits.append(
            {
                "options": option,
                "objectives": [float(f"{value:.9g}") for value in dual_objectives(model, 4)],
                "classes": [int(label) for label in classes],
                "decisions": np.round(decisions, 5).tolist(),
            }
        )
    if len(sizes) == 3:
        for option in ["-g 2", "-t 0", "-t 1 -d 2 -r 1", "-g 2 -b 1", "-s 2 -n 0.2 -g 2"]:
            model = svmutil.svm_train(10 * labels - 10, samples, option + " -e 1e-7 -q")
            with tempfile.TemporaryDirectory() as folder:
                svmutil.svm_save_model(f"{folder}/model", model)
                text = Path(folder, "model").read_text()
            flags = "-q -b 1" if "-b" in option else "-q"
            predicted, _, values = svmutil.svm_predict([], tests, model, flags)
            files.append({"text": text, "labels": predicted, "values": values})
    arrays = {"samples": samples, "labels": labels, "tests": tests}
    return {name: array.tolist() for name, array in arrays.items()} | {"fits": fits, "files": files}


def transform_cases(rng: np.random.Generator) -> dict[str, Any]:
    haar, pca = [], []
    for length, levels in [(16, 4), (21, 3), (7, 2)]:
        signal = rng.standard_normal(length).round(3)
        code = np.concatenate(pywt.wavedec(signal, "haar", level=levels))
        haar.append({"signal": signal.tolist(), "levels": levels, "code": code.tolist()})
    for shape in [(20, 7), (8, 15)]:
        samples = (3 + rng.standard_normal(shape)).round(3)
        model = PCA(5, svd_solver="full").fit(samples)
        pca.append(
            {
                "samples": samples.tolist(),
                "codes": model.transform(samples).tolist(),
                "explained": model.explained_variance_ratio_.tolist(),
            }
        )
    return {"haar": haar, "pca": pca}


def omp_case(rng: np.random.Generator) -> dict[str, Any]:
    atoms, signals = rng.standard_normal((30, 12)).round(2), rng.standard_normal((6, 12)).round(2)
    norms = np.linalg.norm(atoms, axis=1)
    codes = orthogonal_mp(atoms.T / norms, signals.T, n_nonzero_coefs=5).T / norms
    return {"atoms": atoms.tolist(), "signals": signals.tolist(), "codes": codes.tolist()}


def main() -> None:
    rng = np.random.default_rng(0)
    references = {
        "svm-opt": [svm_case(rng, sizes) for sizes in ([50, 9], [25, 15, 8], [5, 9, 7] * 4)],
        "dpl-cr": transform_cases(rng),
        "sparse-coding": omp_case(rng),
    }
    for crate, reference in references.items():
        text = json.dumps(reference, separators=(",", ":"))
        (CRATES / crate / "tests" / "all" / "reference.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
