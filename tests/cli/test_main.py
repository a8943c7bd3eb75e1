import pytest
from click.testing import CliRunner

from lodlink.cli import info
from lodlink.cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def fail_as_numba_does(monkeypatch, cause):
    inner, outer = SystemError(), SystemError()
    inner.__cause__, outer.__cause__ = cause, inner

    def fail(**_):
        raise outer

    monkeypatch.setattr(info.command, "callback", fail)


def test_ctrl_c_in_compiled_code_leaves_no_trace(monkeypatch):
    fail_as_numba_does(monkeypatch, KeyboardInterrupt())
    result = run("info")
    assert (result.exit_code, result.stderr.strip()) == (1, "Aborted!")


def test_another_system_error_is_not_hidden(monkeypatch):
    fail_as_numba_does(monkeypatch, ValueError())
    with pytest.raises(SystemError):
        run("info")


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'annotate'?" in run("anotate").stderr


def test_help_cuts_no_summary_short():
    assert "..." not in run("--help").stdout.partition("Commands:")[2]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["annotate", "Merkel is in Berlin."], "put --text before it"),
        (["annotate", "Merkel is in Berlin. " * 50], "put --text before it"),
        (["annotate", "--text", "Berlin", "-o", "nowhere/out.json"], "There is no folder nowhere"),
        (["query", "saved.rq"], "put --file before it"),
    ],
)
def test_a_common_slip_is_named(arguments, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "saved.rq").write_text("ASK {}")
    result = run(*arguments)
    assert result.exit_code == 1
    assert advice in result.stderr
