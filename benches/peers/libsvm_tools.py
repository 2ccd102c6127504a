"""What LIBSVM's Python interface does not report."""

import itertools
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist


def dual_objectives(model: Any, features: int) -> list[float]:
    """The dual objective of each pair of classes."""
    vectors = np.array([[v.get(i + 1, 0.0) for i in range(features)] for v in model.get_SV()])
    weights, param = np.array(model.get_sv_coef()), model.param
    if param.kernel_type == 2:
        kernel = np.exp(-param.gamma * cdist(vectors, vectors, "sqeuclidean"))
    elif param.kernel_type == 1:
        kernel = (param.gamma * vectors @ vectors.T + param.coef0) ** param.degree
    else:
        kernel = vectors @ vectors.T
    owner = np.repeat(np.arange(model.nr_class), model.nSV[: model.nr_class])
    objectives = []
    for a, b in itertools.combinations(range(model.nr_class), 2):
        pair = weights[:, b - 1] * (owner == a) + weights[:, a] * (owner == b)
        objectives.append(float(pair @ kernel @ pair / 2 - np.abs(pair).sum()))
    return objectives
