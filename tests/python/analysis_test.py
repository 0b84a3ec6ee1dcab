"""The models, replay and mutual information."""

import math
from pathlib import Path

import numpy as np
import pandas
import pytest

import ocltune

ROWS = [
    {"TILE": tile, "KIND": kind, "time_ms": 1 + abs(math.log2(tile) - 3) + 0.1 * (kind == "b")}
    for tile in (1, 2, 4, 8, 16, 32, 64, 128)
    for kind in "ab"
]


def test_a_model_is_fitted_to_a_data_frame_saved_and_asked() -> None:
    model = ocltune.fit(pandas.DataFrame([row for row in ROWS if row != ROWS[7]]))
    assert model.details["rows"] == 15
    model.save("tiles.model")
    fast, slow = ocltune.predict("tiles.model", [{"TILE": t, "KIND": "a"} for t in (8, 128)])
    assert fast["TILE"] == 8 and fast["predicted_ms"] == pytest.approx(1, rel=0.3)
    assert slow["predicted_ms"] == pytest.approx(5, rel=0.3)
    (untested,) = ocltune.predict(model, top=1)
    assert (untested["TILE"], untested["KIND"]) == (8, "b")


def test_saving_a_model_spares_another_kind_of_file() -> None:
    Path("kernel.cl").write_text("kernel void k() {}")
    with pytest.raises(ocltune.Error, match="kernel.cl"):
        ocltune.fit(ROWS).save("kernel.cl")
    assert Path("kernel.cl").read_text() == "kernel void k() {}"


def test_explain_and_replay_read_rows_and_files() -> None:
    assert ocltune.explain(ROWS)["parameters"][0]["name"] == "TILE"
    pandas.DataFrame(ROWS).to_csv("-rows.csv", index=False)
    replayed = ocltune.replay("-rows.csv", budget=3, priors=[ROWS])
    assert replayed["optimum_ms"] == 1 and replayed["scores"][-1]["score"] == 1
    with pytest.raises(ocltune.Error, match="missing.csv"):
        ocltune.explain("missing.csv")


def test_mutual_information_is_the_same_for_every_form_of_alignment() -> None:
    symbols = np.random.default_rng(0).integers(0, 4, (30, 7))

    def entropy(columns: list[int]) -> float:
        shares = np.unique(symbols[:, columns], axis=0, return_counts=True)[1] / len(symbols)
        return float(-(shares * np.log2(shares)).sum())

    expected = [[entropy([i]) + entropy([j]) - entropy([i, j]) for j in range(7)] for i in range(7)]
    letters = np.array(list("-ACD"))[symbols]
    sequences = ["".join(row) for row in letters]
    Path("family.fasta").write_text("".join(f">s{i}\n{row}\n" for i, row in enumerate(sequences)))
    for alignment in (np.asfortranarray(symbols), letters.astype("S1"), sequences, "family.fasta"):
        assert np.allclose(ocltune.mi(alignment), expected, atol=1e-5)
    assert np.allclose(ocltune.mi(symbols, unit="nats"), np.log(2) * np.array(expected), atol=1e-5)
    assert not np.allclose(ocltune.mi(symbols, apc=True), expected, atol=1e-3)
    with pytest.raises(ocltune.Error, match="0 to 26"):
        ocltune.mi(symbols + 65)
