"""rows.csv: the user's cells as they came, then ours, and all of it harmless in a spreadsheet."""

import io

import numpy as np
import pandas as pd
import pytest

import classicnets as cn
from classicnets.tables import writing
from classicnets.tables.source import Source


def written(path, added=None, **options):
    source, stream = Source(path, may_cut=False, **options), io.StringIO(newline="")
    source.write(lambda frame: pd.DataFrame(added, index=frame.index), stream)
    return stream.getvalue()


@pytest.mark.parametrize("separator", ",;\t")
def test_cells_are_written_as_they_came(saved, monkeypatch, separator):
    monkeypatch.setattr(writing, "CELLS_PER_BLOCK", 5)
    text = "id,x,y\n007,1.50,-200\n120,NA,1e3\n033,2,\n".replace(",", separator)
    added = {"node": pd.array([4, None, 0], "Int64"), "distance": np.float32([0.1, np.nan, 2])}
    assert written(saved(text), added, missing=-200) == (
        "id,x,y,node,distance\n007,1.50,-200,4,0.1\n120,NA,1e3,,\n033,2,,0,2\n"
    )


def test_quotes_and_line_breaks_survive(saved):
    text = 'note,x\n"a, ""b""\nc",1\nplain,2\n'
    assert written(saved(text), {"say": ["x,y", ""]}) == (
        'note,x,say\n"a, ""b""\nc",1,"x,y"\nplain,2,\n'
    )


def test_decimal_commas_become_points_like_the_added_numbers(saved):
    text = "x;note\n1.234,50;a,b\nn.a.;c\n2.000;d\n"
    assert written(saved(text), {"y": [0.5, 1.5, 2.5]}) == (
        'x,note,y\n1234.50,"a,b",0.5\nn.a.,c,1.5\n2000,d,2.5\n'
    )


def test_an_added_name_gives_way(saved):
    text = written(saved("Node,node_2\n1,2\n"), {"node": [3], "cluster": [4]})
    assert text == "Node,node_2,node_3,cluster\n1,2,3,4\n"


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(A1)"])
def test_a_formula_stays_text_and_reads_back(saved, formula):
    text = written(saved(f"{formula},x\n{formula},-1\nb,-2\n"), {"y": [formula, "-3"]})
    assert text == f"'{formula},x,y\n'{formula},-1,'{formula}\nb,-2,-3\n"
    again = cn.read_table(saved(text))
    assert again.columns[0] == again.iloc[0, 0] == formula
    assert written(saved(text)) == text


def test_other_scripts_are_marked_for_spreadsheets(saved):
    assert written(saved("名前,x\n山,1\n")) == "\ufeff名前,x\n山,1\n"
