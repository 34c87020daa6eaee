"""The private server: a child process that answers only to its token, and ends when its standard input closes."""

from __future__ import annotations

import atexit
import contextlib
import importlib.metadata
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from grnforge._errors import UnavailableError

_EXIT_SECONDS = 5


def binary() -> str:
    """The path of the grnforge program: $GRNFORGE_BINARY, or else the one that was installed with this package."""
    if chosen := os.environ.get("GRNFORGE_BINARY"):
        return chosen
    name = "grnforge.exe" if sys.platform == "win32" else "grnforge"
    site = Path(__file__).parent.parent
    places = [site / "bin" / name]  # where `pip install --target` puts it
    for installed in importlib.metadata.distributions(name="grnforge", path=[str(site), *sys.path]):
        places += [Path(file.locate()) for file in installed.files or () if file.name == name]
    for place in places:
        if place.is_file():
            return str(place.resolve())
    raise UnavailableError(
        "the grnforge program is not installed: install the package with pip, or set GRNFORGE_BINARY", "UNAVAILABLE"
    )


class PrivateServer:
    def __init__(self, flags: tuple[str, ...]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115, as it lives with the process
        # Apart from our process group, or the Ctrl-C that is meant for one job would end the server.
        creation = 0
        if sys.platform == "win32":
            creation = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        self._process = subprocess.Popen(
            [binary(), "serve", "--private", *flags],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
            creationflags=creation,
        )
        assert self._process.stdin and self._process.stdout
        self._lifeline = self._process.stdin
        try:
            with self._process.stdout as output:
                greeting = output.readline()
            if not greeting:
                raise self.failure()
        except BaseException:
            self.stop()
            raise
        found = json.loads(greeting)
        self.address: str = found["address"]
        self.token: str = found["token"]

    def running(self) -> bool:
        return self._process.poll() is None

    def failure(self) -> UnavailableError:
        """Tells what became of a server that does not answer."""
        if not self._has_ended():
            return UnavailableError("the private server does not answer", "UNAVAILABLE")
        if self._lifeline.closed:
            return UnavailableError("the private server was shut down", "UNAVAILABLE")
        self._log.seek(0)
        log = self._log.read(4000).decode(errors="replace").strip()
        code = self._process.returncode
        cause = "it was killed, perhaps for want of memory" if code == -9 else log or f"its exit code was {code}"
        return UnavailableError(f"the private server has ended: {cause}", "UNAVAILABLE")

    def _has_ended(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        return not self.running()

    def stop(self) -> None:
        self._lifeline.close()
        self._has_ended()
        self._log.close()

    def disown(self) -> None:
        """In a forked child, lets go of the pipe, which would keep the server alive after its parent."""
        self._lifeline.close()


_servers: dict[tuple[str, ...], PrivateServer] = {}
_lock = threading.Lock()


def private_server(flags: tuple[str, ...]) -> PrivateServer:
    """This process's server with these flags. It is started at first need, and again if it has ended."""
    with _lock:
        if flags not in _servers or not _servers[flags].running():
            _servers[flags] = PrivateServer(flags)
        return _servers[flags]


@atexit.register
def shutdown() -> None:
    """Ends the private servers, and with them their jobs. The interpreter's end does so too."""
    while _servers:
        _servers.popitem()[1].stop()


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()
    while _servers:
        _servers.popitem()[1].disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
