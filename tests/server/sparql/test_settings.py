from dataclasses import fields
from pathlib import Path

import pytest

from lodlink.core.errors import InputError
from lodlink.core.settings import Settings, variable_of

MANUAL = Path(__file__).parents[3] / "docs" / "server.md"


def test_the_manual_lists_every_setting_with_its_default():
    rows = [
        line.split("|")[1:3] for line in MANUAL.read_text().splitlines() if line.startswith("| `LODLINK_")
    ]
    documented = {name.strip(" `"): default.split()[0].strip("`").lower() for name, default in rows}
    defaults = {
        variable_of(setting.name): str(setting.default).lower() or "none" for setting in fields(Settings)
    }
    assert documented == {name: default.removesuffix(".0") for name, default in defaults.items()}


def test_settings_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("LODLINK_QUERY_TIME_LIMIT_S", "0.5")
    monkeypatch.setenv("LODLINK_FETCH_PAGES", "False")
    assert Settings.from_environment() == Settings(query_time_limit_s=0.5)


@pytest.mark.parametrize("value", ["soon", "0", "-1", "nan", "inf"])
def test_a_limit_cannot_be_switched_off_by_mistake(monkeypatch, value):
    monkeypatch.setenv("LODLINK_QUERY_TIME_LIMIT_S", value)
    with pytest.raises(InputError, match="LODLINK_QUERY_TIME_LIMIT_S"):
        Settings.from_environment()
