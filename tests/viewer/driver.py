"""A real viewer on a port of its own, and a real browser to use it with."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.viewer.browser import installed

HERE = Path(__file__).parent
# Windows can send no other signal to one child.
CTRL_C = getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT)
PATIENCE_MS = 120_000  # a bot may have to be compiled first


@contextmanager
def viewer(*arguments, port=0, data=None, stop=CTRL_C):
    """Runs a `gridwar` command that serves the viewer, and gives its address.

    `data` stands for the user's data folder.
    """
    command = [
        sys.executable,
        "-m",
        "gridwar_env",
        *map(str, arguments),
        f"--port={port}",
        "--no-browser",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    pipes["creationflags"] = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    with (
        tempfile.TemporaryDirectory() as spare,
        subprocess.Popen(
            command, env=os.environ | {"XDG_DATA_HOME": str(data or spare)}, **pipes
        ) as run,
    ):
        try:
            line = run.stdout.readline()
            assert line, run.stderr.read()
            yield line.split()[4]
            run.send_signal(stop)
            status, said = run.wait(30), run.stderr.read().splitlines()
            # What is left to compile depends on the tests that ran before.
            complaints = [each for each in said if not each.startswith("GridWar is compiling ")]
            assert (status, complaints) == (0, [])
        finally:
            run.kill()


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed())


def request(address, path, body=None, method="POST", **headers):
    """The status, and the reply's JSON."""
    connection = HTTPConnection(urlsplit(address).netloc)
    headers = {"content-type": "application/json"} | {
        name.replace("_", "-"): value for name, value in headers.items()
    }
    try:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, content, headers)
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read() or "null")
    finally:
        connection.close()


class Tab:
    def __init__(self, page, address):
        self.page = page
        page.goto(address)
        expect(self["start"]).to_be_enabled()

    def __getitem__(self, name):
        return self.page.locator(f"#{name}")

    def set_up(self, left, right, every_action=False, speed=7, **fields):
        """A new game. A side is an agent's name, or "Human"."""
        self["every-action"].set_checked(every_action)
        self["speed"].fill(str(speed))
        self.choose(left, right)
        for name, value in fields.items():
            self[name.replace("_", "-")].evaluate("(field, value) => field.value = value", value)
        self.reset()
        return self

    def choose(self, left, right):
        for seat, name in (("left", left), ("right", right)):
            self[seat].select_option(name)

    @property
    def chosen(self):
        """As the two lists show them."""
        return [self[seat].locator("option:checked").inner_text() for seat in ("left", "right")]

    def reset(self):
        self._open("reset", "**/api/games")

    def fork(self, step):
        self.seek(step)
        self._open("fork", "**/fork")

    def seek(self, step):
        self["time"].fill(str(step))
        self.shows("steps", re.compile(f"^{step:,} /"))

    def open(self, file):
        self["file"].set_input_files(file)
        self.shows("source", "A replay")

    def play_out(self):
        self["start"].click()
        self.shows("result", ".")

    def _open(self, button, route):
        with self.page.expect_response(route) as opened:
            self[button].click()
        self.page.wait_for_function(
            "key => document.body.dataset.game === key", arg=opened.value.json()["key"]
        )

    def shows(self, name, text):
        expect(self[name]).to_contain_text(text)

    @property
    def step(self):
        return int(self["steps"].inner_text().split("/")[0].replace(",", ""))

    def picture(self, name="board"):
        return self[name].evaluate("canvas => canvas.toDataURL()")

    def click_cell(self, row, col, size):
        side = self["board"].bounding_box()["width"] / size
        self["board"].click(position={"x": (col + 0.5) * side, "y": (row + 0.5) * side})

    def save(self, path, button="save"):
        with self.page.expect_download() as download:
            self[button].click()
        download.value.save_as(path)
        return path
