import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import classicnets as cn

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
ANSWERED = FRAME.assign(y=FRAME["a"] * 50 + 1e6)


def page_of(model, frame, folder):
    cn.report(model, frame, folder / "report.html")
    return (folder / "report.html").read_text()


def repeated(page, **given):
    code = re.search(r"import classicnets[^<]*", page)[0]
    exec(unescape(code), given)
    return given["model"]


@pytest.mark.parametrize("rows", [FRAME, FRAME.to_numpy() + 1e9], ids=["frame", "array"])
def test_a_bare_map_is_reported_and_repeated(tmp_path, rows):
    start = np.asarray(rows)[:40]
    som = cn.SOM((5, 8), radius=cn.Exponential(2, 1), initial_weights=start).fit(rows)
    page = page_of(som, rows, tmp_path)
    assert f"{som.quantization_error(rows):.3g}" in page
    np.testing.assert_array_equal(repeated(page, frame=rows).weights_, som.weights_)


def test_a_bare_predictor_needs_its_target(tmp_path):
    model = cn.MLPRegressor(epochs=20, ensemble=1, random_state=0).fit(FRAME, ANSWERED["y"])
    page = page_of(model, ANSWERED[["y", "b", "a"]], tmp_path)
    again = repeated(page, inputs=FRAME, target=ANSWERED["y"])
    np.testing.assert_array_equal(again.predict(FRAME), model.predict(FRAME))
    with pytest.raises(ValueError, match="2 inputs and then the target"):
        page_of(model, FRAME, tmp_path)


def test_a_series_learns_from_its_own_column(tmp_path):
    model = cn.SeriesModel(cn.ElmanRegressor(epochs=2, random_state=0)).fit(FRAME[["a"]], "a")
    page = page_of(model, FRAME[["a"]], tmp_path)
    assert "learned from 1 of the columns" in page
    np.testing.assert_array_equal(
        repeated(page, frame=FRAME[["a"]]).predict(FRAME), model.predict(FRAME)
    )


def test_cards_show_no_rounding_dust_and_no_absent_label(tmp_path):
    frame = FRAME.assign(lived=[0] * 37 + [1] * 23, kind=pd.Categorical([1] * 37 + [2] * 23))
    model = cn.TableModel(cn.KMeans(2, random_state=0), label="kind", ignore=["a", "b"])
    page = page_of(model.fit(frame), frame, tmp_path)
    assert "Low lived: 0 (" in page
    assert "kind: 1 in 100%<" in page


def test_a_chain_is_explained_unless_it_was_asked_for(tmp_path):
    line = FRAME.assign(b=2 * FRAME["a"])
    for shape, explained in ((None, True), ((1, 9), False)):
        page = page_of(cn.TableModel(cn.SOM(shape)).fit(line), line, tmp_path)
        assert ("a single chain" in page) == explained


def test_noise_is_not_counted_among_the_clustered_rows(tmp_path):
    frame = pd.concat([FRAME, FRAME[:1] + 50])
    assert "60 rows in 1 cluster." in page_of(cn.DBSCAN(3, 3).fit(frame), frame, tmp_path)


def test_an_rbm_shows_a_gap_as_one_and_claims_no_best_epoch(tmp_path):
    frame = FRAME.assign(a=FRAME["a"].mask(FRAME.index == 0))
    model = cn.TableModel(cn.RBM(2, epochs=3, random_state=0)).fit(frame, X_val=frame[:9])
    assert re.search(r"<td>a</td><td[^>]*></td>", page_of(model, frame, tmp_path))
    legend = cn.plot.losses(model.model_, Figure().add_subplot()).get_legend()
    assert [text.get_text() for text in legend.texts] == ["training", "validation"]
