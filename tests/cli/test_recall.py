import numpy as np
import pytest
from PIL import Image

import classicnets as cn

GRIDS = "T\n###\n.#.\n.#.\n\nL\n#..\n#..\n###\n"
ROWS = [[1, 1, 1, 0, 1, 0, 0, 1, 0], [1, 0, 0, 1, 0, 0, 1, 1, 1]]


@pytest.mark.parametrize("net", ["hopfield", "hamming", "dense"])
def test_the_glyphs_need_no_files(command, net, tmp_path):
    status, out, _ = command("recall", "--net", net, "--out", tmp_path / "recall.png")
    assert status == 0
    assert out.endswith("8 of 8 recalled exactly from 15% noise.\n")
    assert Image.open(tmp_path / "recall.png").width > 500


def test_stored_probe_and_result_stand_side_by_side(command, tmp_path):
    (tmp_path / "stored.txt").write_text(GRIDS)
    (tmp_path / "probe.txt").write_text("#.#\n#..\n??#\n")
    out = command("recall", tmp_path / "stored.txt", tmp_path / "probe.txt").out
    assert out.splitlines()[:5] == [
        'Probe "1" recalls "L".',
        "stored   probe    result",
        "#..      #.#      #..",
        "#..      #..      #..",
        "###      ??#      ###",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", GRIDS),
        ("a.txt", "\ufeff" + GRIDS.replace("\n", "\r\n")),
        ("a.txt", GRIDS.replace(".", " ")),
        ("a.txt", "X\nXXX\noXo\noXo\n\n\nO\nXoo\nXoo\nXXX"),
        ("a.txt", "1 1 1\n-1 1 -1\n-1 1 -1\n\n1 -1 -1\n1 -1 -1\n1 1 1\n"),
        ("a.txt", "111010010\n100100111\n"),
        ("a.txt", "1 1 1 0 1 0 0 1 0\n1 0 0 1 0 0 1 1 1\n"),
        ("a.csv", "1,1,1,-1,1,-1,-1,1,-1\n1,-1,-1,1,-1,-1,1,1,1\n"),
        (
            "a.csv",
            "name;a;b;c;d;e;f;g;h;i\nT;255;200;255;0;255;0;9;255;0\nL;255;0;0;255;0;0;255;255;255",
        ),
    ],
)
def test_files_as_people_write_them(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    found = cn.read_pictures(tmp_path / name)
    assert (found.patterns.tolist(), found.shape) == (ROWS, (3, 3))


def test_a_folder_of_images_in_any_mode_and_size(tmp_path):
    first, second = np.reshape(ROWS, (2, 3, 3)).astype(np.uint8)
    Image.fromarray(255 - 255 * first).save(tmp_path / "a.PNG")
    ink = np.zeros((30, 30, 4), np.uint8)
    ink[..., 3] = 255 * np.kron(second, np.ones((10, 10)))
    Image.fromarray(ink).save(tmp_path / "b.png")
    found = cn.read_pictures(tmp_path)
    assert (found.patterns.tolist(), found.names) == (ROWS, ["a", "b"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.txt", "###\n.#\n.#.\n", "p.txt, line 2: this row has 2 cells"),
        ("p.txt", "###\n.#.\n.k.\n", "line 3: 'k' is no cell"),
        ("p.txt", "##\n.#\n", "2 by 2 cells"),
        ("p.txt", "", "p.txt"),
        ("p.png", "not a picture", "not an image"),
    ],
)
def test_mistakes_are_named(command, tmp_path, name, text, message):
    (tmp_path / "stored.txt").write_text(GRIDS)
    (tmp_path / name).write_text(text)
    status, out, err = command("recall", tmp_path / "stored.txt", tmp_path / name)
    assert (status, out) == (2, "")
    assert message in err
