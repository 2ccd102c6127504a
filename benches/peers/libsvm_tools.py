"""What LIBSVM's Python interface does not offer."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from libsvm import svmutil
from scipy.spatial.distance import cdist
from sklearn.preprocessing import MinMaxScaler

from harness import Array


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


def cross_validate(
    samples: Array, labels: Array, folds: Sequence[Any], points: Sequence[Any]
) -> Array:
    """The accuracy at each (log2 C, log2 gamma). Folds are scaled and converted once."""
    right = np.zeros(len(points))
    for train, test in folds:
        scaler = MinMaxScaler().fit(samples[train])
        varies = scaler.data_range_ > 0
        sides = [(labels[side], scaler.transform(samples[side]) * varies) for side in (train, test)]
        problem, tests = (svmutil.svm_problem(*side) for side in sides)
        nodes = [tests.x[i] for i in range(len(test))]
        for index, (c, gamma) in enumerate(points):
            model = svmutil.svm_train(problem, f"-c {2.0**c} -g {2.0**gamma} -q")
            predicted = [svmutil.libsvm.svm_predict(model, node) for node in nodes]
            right[index] += np.sum(labels[test] == predicted)
    return right / len(labels)
