import re
from dataclasses import asdict
from pathlib import Path

import pytest

from regcore import RegcoreError, limits


def test_the_manual_gives_every_limit_with_its_default():
    manual = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text("utf-8")
    rows = re.findall(r"^\| `REGCORE_(\w+)` \| ([\d,]+) \|", manual, re.MULTILINE)
    assert {name.lower(): int(value.replace(",", "")) for name, value in rows} == asdict(limits.Limits())


@pytest.mark.parametrize("text", ["0", "-1", "1.5", "many", ""])
def test_a_limit_that_is_no_whole_number_is_refused_by_name(monkeypatch, text):
    monkeypatch.setenv("REGCORE_MAX_ROWS", text)
    with pytest.raises(RegcoreError, match="REGCORE_MAX_ROWS"):
        limits._from_environment()
