"""Helpers for tests that need a program beside Python."""

import os
import socket
from contextlib import suppress

import pytest

_PORTS = range(20_000, 32_768)  # below those that systems hand out for port 0 and for outgoing connections
_reservations = []


def unavailable(how_to_get_it):
    """Skip for a missing server, except in CI, which promises to start them all."""
    if os.environ.get("ASKONCE_TEST_REQUIRE_SERVERS") == "1":
        pytest.fail(how_to_get_it)
    pytest.skip(how_to_get_it)


def free_port():
    """Stays free until this process ends: holding the UDP port of that number warns other test processes off."""
    for port in _PORTS:
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        with suppress(OSError), socket.socket() as probe:
            reservation.bind(("127.0.0.1", port))
            probe.bind(("127.0.0.1", port))
            _reservations.append(reservation)
            return port
        reservation.close()
    pytest.fail("no port is free")
