import pytest

from gridwar_env.cli import main


@pytest.fixture
def gridwar(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
