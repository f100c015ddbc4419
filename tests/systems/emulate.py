"""`python emulate.py windows|arm` installs the wheel for that system, and runs `test_release.py`.

It runs on x86 Linux, and needs micromamba, and Debian's wine and wine64 or qemu-user-static.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command, **more):
    if not shutil.which(command[0]):
        sys.exit(f"{command[0]} is not installed. {__doc__.splitlines()[-1]}")
    if status := subprocess.run(list(map(str, command)), **more).returncode:
        sys.exit(status)


def install(work, system, conda, packages, platforms, *wheels):
    create = ("micromamba", "create", "-qy", "-p", work / "python", "-c", "conda-forge")
    run(*create, "--platform", system, "python=3.12", *conda, stdout=subprocess.DEVNULL)
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", work, ROOT)
    foreign = [
        "--only-binary=:all:",
        "--python-version=3.12",
        "--no-compile",
        "--no-warn-conflicts",
    ]
    foreign += [f"--platform={each}" for each in platforms]
    target = ("--target", work / "python" / packages)
    run(*PIP, "install", *foreign, *target, *work.glob("*.whl"), "pytest", *wheels)


def windows(work):
    # Newer builds of safetensors, and Python's `_wmi`, need libraries that Wine 8 lacks.
    install(
        work, "win-64", (), "Lib/site-packages", ["win_amd64"], "colorama", "safetensors==0.4.3"
    )
    (work / "python" / "DLLs" / "_wmi.pyd").unlink()
    os.environ.update(WINEPREFIX=str(work / "wine"), WINEDEBUG="-all")
    os.environ["WINEDLLOVERRIDES"] = "ucrtbase=n,b;mscoree,mshtml="
    run("wine", "winecfg", "-v", "win10")
    return "wine", work / "python" / "python.exe"


def arm(work):
    platforms = [f"manylinux{each}_aarch64" for each in ("_2_28", "_2_27", "2014")]
    install(
        work, "linux-aarch64", ["sysroot_linux-aarch64"], "lib/python3.12/site-packages", platforms
    )
    home = work / "python"
    os.environ.pop("OPENBLAS_CORETYPE", None)
    # Python starts its workers by this name, so it must run without the kernel's help.
    (launcher := home / "bin" / "emulated").write_text(
        f"""#!/bin/sh
exec qemu-aarch64-static -cpu neoverse-n1 -L "{home}/aarch64-conda-linux-gnu/sysroot" \\
    -E "LD_LIBRARY_PATH={home}/lib" -0 "$0" "{home}/bin/python3.12" "$@"
"""
    )
    launcher.chmod(0o755)
    run("qemu-aarch64-static", "--version")
    return (launcher,)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        python = {"windows": windows, "arm": arm}[sys.argv[1]](work := Path(folder))
        shutil.copytree(ROOT / "tests", work / "away" / "tests")  # so that the wheel is imported
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["NUMBA_CACHE_DIR"] = str(work / "cache")
        tests = ("tests/test_playthroughs.py", "tests/systems/test_release.py")
        run(*python, "-m", "pytest", "-v", "--noconftest", *tests, *sys.argv[2:], cwd=work / "away")
