"""The browser that the viewer's tests drive. As a program, it installs one if there is none."""

import os
import shutil
import subprocess
import sys


def installed():
    """The path of $CHROMIUM or of one on the PATH, or else `None`, for Playwright's own."""
    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


if __name__ == "__main__" and not installed():
    if shutil.which("apt-get") and os.geteuid() == 0:
        packages = ["--no-install-recommends", "chromium", "fonts-dejavu-core"]
        commands = [["apt-get", "update", "-qq"], ["apt-get", "install", "-qq", *packages]]
    else:
        commands = [[sys.executable, "-m", "playwright", "install", "chromium"]]
    for command in commands:
        variables = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        if subprocess.run(command, env=variables, stdout=subprocess.DEVNULL).returncode:
            sys.exit("The viewer's tests need Chromium: install it, or set CHROMIUM to its path.")
