"""Reaching a server: addresses, TLS, the token, and trying again."""

from __future__ import annotations

import ipaddress
import os
import ssl
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import grpc

from grnforge._errors import GrnforgeError, InputError, UnavailableError, from_call
from grnforge._private import private_server
from grnforge.gateway.v1.gateway_pb2 import ListMethodsRequest
from grnforge.gateway.v1.gateway_pb2_grpc import GatewayServiceStub

T = TypeVar("T")
Request = TypeVar("Request")
StrPath = str | os.PathLike[str]

_MESSAGE_BYTES = 128 << 20
_RETRY_SECONDS = 0.25
# How long a server that has a job of ours may stay away.
_PATIENCE_SECONDS = 600


class Server:
    """Where jobs run: the gateways at `address`, or without one a private server on this machine.

    Args:
        address: HOST:PORT, or several separated by commas. TLS is used off loopback, after https:// and with a `ca`.
        token: the caller's token. The default is $GRNFORGE_TOKEN.
        ca: the file of the certificate that signed the server's. The default is $GRNFORGE_CA, or the system's.
        threads: the cores of a private server. The default is all that the process was given.
        work_dir: where a private server keeps its files. The default is the temporary directory.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        ca: StrPath | None = None,
        threads: int | None = None,
        work_dir: StrPath | None = None,
    ) -> None:
        self.address = address
        self._token = (token or os.environ.get("GRNFORGE_TOKEN", "")).strip()
        self._ca = ca or os.environ.get("GRNFORGE_CA")
        self._gateways = [_host_and_port(one) for one in address.split(",")] if address else []
        self._loopback = all(_is_loopback(gateway) for gateway in self._gateways)
        self._secure = bool(address) and bool(self._ca or "https://" in str(address) or not self._loopback)
        flags = {"threads": threads, "data": work_dir and os.path.abspath(os.path.expanduser(work_dir))}
        self._flags = tuple(f"--{name}={value}" for name, value in flags.items() if value)

    def __repr__(self) -> str:
        return f"Server({self.address!r})"

    @contextmanager
    def connect(self) -> Iterator[grpc.Channel]:
        """Opens a channel for the generated stubs, which sends the token. A failed call leaves it as a GrnforgeError.

        No channel outlives its use, since gRPC does not survive a fork with one open.
        """
        private = None if self.address else private_server(self._flags)
        address, token = (private.address, private.token) if private else (self._answering(), self._token)
        try:
            with self._open(address, token) as channel:
                yield channel
        except grpc.RpcError as error:
            failure = from_call(error)
            if failure.reason == "UNAVAILABLE" and private:
                failure = private.failure()
            elif failure.reason == "UNAVAILABLE":
                failure = UnavailableError(f"cannot reach the server at {self.address}: {failure}", failure.reason)
            raise failure from error

    def _answering(self) -> str:
        for gateway in self._gateways[:-1]:
            try:
                with self._open(gateway, self._token) as channel:
                    GatewayServiceStub(channel).ListMethods(ListMethodsRequest(), timeout=5)
            except grpc.RpcError:
                continue
            return gateway
        return self._gateways[-1]

    def _open(self, address: str, token: str) -> grpc.Channel:
        options = [
            ("grpc.max_receive_message_length", _MESSAGE_BYTES),
            ("grpc.enable_http_proxy", int(not self._loopback)),
            ("grpc.use_local_subchannel_pool", 1),
        ]
        if self.address:
            options += [("grpc.keepalive_time_ms", 30_000), ("grpc.http2.max_pings_without_data", 0)]
        if self._secure:
            roots = self._ca or ssl.get_default_verify_paths().cafile
            credentials = grpc.ssl_channel_credentials(Path(roots).expanduser().read_bytes() if roots else None)
            channel = grpc.secure_channel(f"dns:///{address}", credentials, options)
        else:
            channel = grpc.insecure_channel(f"dns:///{address}", options)
        return grpc.intercept_channel(channel, _Bearer(token)) if token else channel


def choose(server: Server | str | None, threads: int | None = None, work_dir: StrPath | None = None) -> Server:
    if not isinstance(server, Server):
        return Server(server or os.environ.get("GRNFORGE_SERVER"), threads=threads, work_dir=work_dir)
    if threads or work_dir:
        raise InputError("give threads and work_dir to the Server, not beside it")
    return server


def persist(server: Server, call: Callable[[grpc.Channel], Iterable[T]]) -> Generator[T, None, None]:
    """Yields what an idempotent call does, and makes the call anew for as long as the server is only away."""
    seen = time.monotonic()
    while True:
        try:
            with server.connect() as channel:
                for item in call(channel):
                    seen = time.monotonic()
                    yield item
            return
        except GrnforgeError as error:
            passing = isinstance(error, UnavailableError) or error.reason == "RATE_LIMITED"
            if not passing or not server.address or time.monotonic() - seen > _PATIENCE_SECONDS:
                raise
        time.sleep(_RETRY_SECONDS)


def send(call: Callable[[Iterator[Request]], T], requests: Iterable[Request]) -> T:
    """Makes a call with a stream of requests. An error in making them is raised as it is, which gRPC would not do."""
    failures: list[Exception] = []

    def watched() -> Iterator[Request]:
        try:
            yield from requests
        except Exception as error:
            failures.append(error)
            raise

    try:
        return call(watched())
    except grpc.RpcError:
        if failures:
            raise failures[0] from None
        raise


def _host_and_port(address: str) -> str:
    bare = address.strip().removesuffix("/").removeprefix("https://").removeprefix("http://")
    try:
        parts = urlsplit(f"//{bare}")
        if parts.hostname and parts.port and parts.netloc == bare and "@" not in bare:
            return bare
    except ValueError:
        pass
    raise InputError(f"the server's address {address!r} is not of the form HOST:PORT")


def _is_loopback(gateway: str) -> bool:
    host = urlsplit(f"//{gateway}").hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _Bearer(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamUnaryClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    """Adds the token to every call. gRPC's own call credentials refuse a channel without TLS, even on loopback."""

    def __init__(self, token: str) -> None:
        self._header = ("authorization", f"Bearer {token}")

    def _intercept(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        metadata = [*(client_call_details.metadata or ()), self._header]
        return continuation(client_call_details._replace(metadata=metadata), request)

    intercept_unary_unary = intercept_unary_stream = _intercept
    intercept_stream_unary = intercept_stream_stream = _intercept
