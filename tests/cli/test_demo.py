import json


def test_the_demo_keeps_a_table_that_the_user_has_edited(command, tmp_path):
    edited = "a,b,cultivar\n" + "".join(f"{n % 7}.5,{n % 5}.5,c{n % 2}\n" for n in range(20))
    (tmp_path / "demo_wines.csv").write_text(edited)
    done = command("demo", "--out", tmp_path)
    assert (done.status, (tmp_path / "demo_wines.csv").read_text()) == (0, edited)
    assert json.loads((tmp_path / "summary.json").read_text())["rows"] == 20
