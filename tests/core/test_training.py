import pytest

from classicnets._core import training


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (None, False), (False, False)])
def test_the_bar_shows_only_when_wanted(progress, shown, monkeypatch, capsys):
    monkeypatch.setattr(training, "QUIET_SECONDS", -1)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    training.follow((training.Step(0, done) for done in (0.5, 1)), "Learning", progress)
    out, err = capsys.readouterr()
    assert not out
    assert ("Learning" in err and "50%" in err) == shown
