from pathlib import Path


def test_an_unexpected_error_in_a_command_leaves_a_log_and_no_traceback(run, monkeypatch):
    monkeypatch.setattr("fieldsex.reports.methods_text.collect_cards", lambda *arguments: 1 / 0)
    result = run("methods")
    assert result.status == 3 and "Traceback" not in result.err
    assert "ZeroDivisionError" in Path(result.err.split("send this file: ")[1].strip()).read_text("utf-8")
