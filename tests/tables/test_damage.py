"""Whatever is in a file, the answer is a table that can be used and written, or a message."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import FunctionTransformer

import classicnets as cn
from classicnets.tables.source import Source

PIECES = [
    *",;\t| \"\n\r'-.0179e=#%?\\{}",
    *[
        "\n\n",
        "Total",
        "NA",
        "inf",
        "1e308",
        "-1e308",
        "1,5",
        "007",
        "é",
        "٣",
        "²",
        "\ufeff",
        "\x85",
    ],
    *["9" * 25, "sep=;\n", "True", "2024-01-31", "12 kg", "# ", "mean", "\x0c", "\x1a"],
]


def samples():
    rows = [["id", "x", "y"], ["a", 1.5, 2], ["b", 2.5, 30], ["a", -1.0, 7], ["c", 0.25, 1]]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    arff = "@attribute id {a,b,c}\n@attribute x real\n@attribute y real\n@data\n" + text[7:]
    book, xlsx, npy = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(xlsx)
    np.save(npy, np.arange(6.0).reshape(3, 2))
    texts = {
        "csv": text,
        "txt": text.replace(",", " "),
        "tsv": text.replace(",", "\t"),
        "arff": arff,
    }
    return {kind: text.encode() for kind, text in texts.items()} | {
        "xlsx": xlsx.getvalue(),
        "npy": npy.getvalue(),
    }


SAMPLES = samples()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


def use(path):
    try:
        source = Source(path, may_cut=False)
    except ValueError as error:
        message = str(error)
    else:
        table, message, stream = source.whole, path.name, io.StringIO(newline="")
        source.write(lambda frame: pd.DataFrame({"row": frame.index}), stream)
        rows = list(csv.reader(io.StringIO(stream.getvalue().removeprefix("\ufeff"), newline="")))
        assert np.shape(rows) == (len(table.frame) + 1, table.frame.shape[1] + 1)
        try:
            model = cn.TableModel(FunctionTransformer()).fit(table.frame)
        except ValueError as error:
            assert "column" in str(error) or "one row" in str(error)  # noqa: PT017
        else:
            assert np.isfinite(model.encode(table.frame)).all()
    assert path.name in message


@pytest.mark.parametrize("kind", SAMPLES)
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(PIECES)), max_size=6
    )
)
def test_a_damaged_file(folder, kind, edits):
    data = SAMPLES[kind]
    for share, length, piece in edits:
        at = int(share * len(data))
        data = data[:at] + piece.encode() + data[at + length :]
    (path := folder / f"damaged.{kind}").write_bytes(data)
    use(path)


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode) | st.binary())
def test_a_file_of_anything(folder, data):
    (path := folder / "anything.csv").write_bytes(data)
    use(path)


@given(
    numbers=st.lists(st.tuples(*[st.integers(-(10**7), 10**7)] * 2), min_size=1, max_size=3),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "_.", "_,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_numbers_survive_any_spelling(folder, numbers, separator, marks, encoding):
    spelling = str.maketrans({",": marks[0].strip("_"), ".": marks[1]})
    rows = [[f"{cents / 100:,.2f}".translate(spelling) for cents in row] for row in numbers]
    with (path := folder / "spelled.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["größe", "prix"], *rows])
    frame = cn.read_table(path)
    assert frame.columns.tolist() == ["größe", "prix"]
    np.testing.assert_allclose(frame, np.array(numbers) / 100)
