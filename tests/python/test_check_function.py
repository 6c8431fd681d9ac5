"""ml.check is the command line's."""

import json

import pytest

import mirrorlab as ml


def test_check_returns_the_same_findings(folder, command):
    (folder / "p.properties").write_text("acks=1\nlingr.ms=5\nmax.request.size=5000000\n")
    (folder / "s.properties").write_text("log.dirs=/data\n")
    check = ml.check("p.properties", target="s.properties", client="java-3.9", ignore="DUR005")
    printed = command("check", "p.properties", "target=s.properties", "--client=java-3.9", "--ignore=DUR005", "--json")
    assert check.findings == json.loads(printed.stdout)["findings"]
    assert list(check.table.query("severity == 'warning' and line == 2")["code"]) == ["KEY001"]
    assert "CAP001" in repr(check)
    assert check.ok
    assert not ml.check([folder / "p.properties"], strict=True).ok


def test_a_file_that_cannot_be_checked_raises(folder):
    (folder / "notes.txt").write_text("shopping list\n")
    with pytest.raises(ml.InputError, match="holds no setting"):
        ml.check("notes.txt")
