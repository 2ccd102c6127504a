"""Other people's classifiers on the windows that `auto` gets, scored by `bearingdx score`."""

import csv
import tempfile
from collections.abc import Callable

from harness import Array, Windows, binary, data, header, row
from rivals import Scorer, forest, minirocket, network


def accuracy(windows: Windows, train: Callable[[Array, Array], Scorer]) -> float:
    classes = windows.classes()
    for fold in {entry["fold"] for entry in windows.rows}:
        scores = train(*windows.side("train", fold))(windows.side("test", fold)[0])
        for index, chosen in zip(windows.indices("test", fold), scores.argmax(axis=1), strict=True):
            windows.rows[index]["predicted"] = classes[chosen]
    with tempfile.NamedTemporaryFile("w", newline="", suffix=".csv") as file:
        writer = csv.DictWriter(file, windows.rows[0].keys())
        writer.writeheader()
        writer.writerows(windows.rows)
        file.flush()
        return float(binary("score", file.name)["accuracy"])


def run() -> None:
    header("Data", "Protocol", "auto", "MiniRocket", "Random forest", "1-D CNN")
    for manifest, options in [
        ("cwru-4class.csv", ["--split=time"]),
        ("cwru-12class.csv", ["--split=time"]),
        ("cwru-loads.csv", ["--split=single-condition"]),
        ("cwru-noise.csv", ["--split=time", "--snr=-4"]),
        ("cwru-specimens.csv", ["--split=specimen"]),
        ("cwru-specimens.csv", ["--test", data("hit-sm.csv")]),
        ("hit-sm.csv", ["--test", data("cwru-specimens.csv")]),
    ]:
        windows = Windows.of(data(manifest), *options)
        figures = [binary("evaluate", data(manifest), *options)["accuracy"]]
        figures += [accuracy(windows, rival) for rival in [minirocket, forest, network]]
        protocol = " ".join(options).replace(data(""), "").replace(" /", " ")
        row(f"`{manifest}`", f"`{protocol}`", *(f"{100 * figure:.1f}" for figure in figures))
