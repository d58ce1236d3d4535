import json
import os
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

# The suite runs on every core already, and so does each process that it starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Some hundred processes are started, and each would compile olg afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Packed files hold the time, which would give each worker other test names."""
    return argname if isinstance(val, bytes) else None


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=refuse)

    def refuses(self, *words):
        """Whether this was bad input, reported briefly and with these words."""
        message = self.err[self.err.index("olg: ") :] if "olg: " in self.err else ""
        assert (self.status, self.out) == (2, ""), self.err
        assert 1 <= len(message.splitlines()) <= 2, self.err
        return all(word in message for word in words)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test runs in an empty folder of its own, and no later test imports from it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # loading a learner adds its folder
    before = set(sys.modules)
    yield tmp_path
    for name in sys.modules.keys() - before:
        if str(getattr(sys.modules[name], "__file__", "")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def write(folder):
    def write(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def olg(capsys, monkeypatch):
    """Run the command in this process: olg("run karate --json"), or with separate words."""
    from tui_olg.cli.main import main

    def olg(command, *words):
        monkeypatch.setattr(sys, "argv", ["olg", *command.split(), *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Result(ended.value.code, *capsys.readouterr())

    return olg
