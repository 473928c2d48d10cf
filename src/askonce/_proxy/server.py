"""Listens, and runs the application under uvicorn in one process or several."""

import asyncio
import ctypes
import errno
import gc
import logging
import math
import multiprocessing
import platform
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

import uvicorn
from uvicorn.supervisors import Multiprocess
from yarl import URL

from askonce._engine.engine import Engine
from askonce._errors import AskonceError, ConfigError
from askonce._outbound import outbound_proxy
from askonce._proxy.app import App
from askonce._proxy.limits import MAX_HEAD, ConnectionLimits
from askonce._proxy.settings import ProxySettings
from askonce._proxy.upstreams import Upstreams

_YOUNG_OBJECTS = 20_000  # allocations between garbage collections; by default, requests in progress alone trigger them
_M_ARENA_MAX = -8  # from malloc.h
_BACKLOG = 2_048
_OPEN_FILES = 10_240  # a stream takes two sockets, and systems start a process with as few as 256


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=_BACKLOG
        )
    except (OSError, TypeError) as error:  # a TypeError for a name that cannot be encoded
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise AskonceError(
                f"port {port} on {host} is in use: stop what holds it, or choose another --port"
            ) from None
        raise AskonceError(f"cannot listen on host {host!r}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    """Where a client on this machine finds the listener."""
    host, port = listener.getsockname()[:2]
    return str(URL.build(scheme="http", host={"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port=port))


def check_no_loop(settings: ProxySettings, listener: socket.socket) -> None:
    for upstream in Upstreams(settings):
        provider, through = upstream.provider, outbound_proxy(upstream.base)
        if _reaches(URL(through or upstream.base), listener):
            cause = f"the HTTP proxy for {provider}" if through else provider
            raise ConfigError(f"{cause} is this proxy's own address, so requests would loop; give the provider's URL")


def _reaches(url: URL, listener: socket.socket) -> bool:
    host, port = listener.getsockname()[:2]
    if url.port != port:
        return False
    with suppress(OSError):
        for *_, (found, *_) in socket.getaddrinfo(url.host, port, listener.family):
            if (
                found == host
                or ip_address(found).is_unspecified
                or (ip_address(host).is_unspecified and _ours(found, listener))
            ):
                return True
    return False


def _ours(host: str | int, listener: socket.socket) -> bool:
    with suppress(OSError), socket.socket(listener.family) as probe:
        probe.bind((host, 0))  # only this machine's own addresses can be bound
        return True
    return False


def configure(make_app: Callable[[], App], settings: ProxySettings) -> uvicorn.Config:
    return uvicorn.Config(
        make_app,
        factory=True,
        interface="asgi3",
        lifespan="on",
        http=ConnectionLimits,
        h11_max_incomplete_event_size=MAX_HEAD,
        ws="none",
        workers=settings.workers,
        backlog=_BACKLOG,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        access_log=False,
        log_config=None,
        timeout_keep_alive=settings.client_timeout,  # type: ignore[arg-type]  # it takes a float too
        timeout_graceful_shutdown=math.ceil(settings.shutdown_timeout),
        timeout_worker_healthcheck=60,
    )


def serve(make_engine: Callable[[], Engine], settings: ProxySettings, announce: Callable[[str], None]) -> None:
    """Runs until SIGINT or SIGTERM. `make_engine` is pickled for workers."""
    _allow_open_files()
    with listen(settings.host, settings.port) as listener:
        check_no_loop(settings, listener)
        app = _make_app(make_engine, settings)  # here even with workers, so that a mistake is reported once
        if settings.workers == 1:
            server = uvicorn.Server(configure(lambda: app, settings))
            # uvicorn raises the signal again once it has shut down, which would make a clean stop look like a crash.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: setattr(server, "should_exit", True))
            announce(address(listener))
            server.run([listener])
        else:
            app.engine.close()
            workers = _WorkerSupervisor(configure(partial(_make_worker, make_engine, settings), settings), [listener])
            announce(address(listener))
            workers.run()


class _WorkerSupervisor(Multiprocess):
    def terminate_all(self) -> None:
        for listener in self.sockets:
            listener.close()  # or new callers would hang until the last stream ends
        super().terminate_all()


def _make_worker(make_engine: Callable[[], Engine], settings: ProxySettings) -> App:
    """A worker stops with its parent, or one that was killed would leave them holding the port."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def follow() -> None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=follow, name="askonce-parent", daemon=True).start()
    return _make_app(make_engine, settings)


def _make_app(make_engine: Callable[[], Engine], settings: ProxySettings) -> App:
    log = logging.getLogger("uvicorn.error")
    log.setLevel(logging.INFO)
    log.addFilter(_should_log)
    gc.set_threshold(_YOUNG_OBJECTS)
    if platform.libc_ver()[0] == "glibc":  # which gives threads up to eight heaps a core, each keeping what it frees
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    return App(make_engine(), settings)


def _should_log(record: logging.LogRecord) -> bool:
    """Filters out uvicorn's errors about responses that the relay or shutdown cut off, which log their own."""
    if record.levelno < logging.WARNING:
        return str(record.msg).startswith("Waiting for connections")
    cancelled = record.exc_info and record.exc_info[0] is asyncio.CancelledError
    return not cancelled and "without completing response" not in str(record.msg)


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
