import io
import json

import numpy as np
import pandas as pd
import pytest

import classicnets as cn


def test_pixels_get_binary_units_and_pictures(command, tmp_path):
    pixels = cn.add_noise(np.tile(cn.glyphs().patterns, (20, 1)), 0.03, 0) * 255
    pixels[:, 0] = 0
    pd.DataFrame(pixels).add_prefix("p").to_csv(tmp_path / "glyphs.csv", index=False)
    out = tmp_path / "out"
    assert command("fit", "rbm", tmp_path / "glyphs.csv", "--hidden", 8, "--out", out).status == 0
    metrics = json.loads((out / "summary.json").read_text())["metrics"]
    assert metrics["log_likelihood"] > metrics["independent_log_likelihood"] + 30
    assert metrics["held_out_rows"] == 16
    page = (out / "report.html").read_text()
    assert all(words in page for words in ("binary inputs", "drew it from noise", "Learning curve"))


def test_measurements_get_gaussian_units_and_predict_agrees(command, shared, tmp_path):
    data = shared / "tables" / "penguins_raw.csv"
    status, out, _ = command("fit", "rbm", data, "--hidden", 4, "--epochs", 50, "--out", tmp_path)
    assert (status, "Gaussian inputs" in out) == (0, True)
    rows = pd.read_csv(tmp_path / "rows.csv").iloc[:, -5:]
    assert list(rows) == ["hidden_1", "hidden_2", "hidden_3", "hidden_4", "error"]
    again = pd.read_csv(io.StringIO(command("predict", tmp_path / "model.safetensors", data).out))
    assert again.iloc[:, -5:].to_numpy() == pytest.approx(rows.to_numpy())
