"""Helpers for tests that need a program beside Python."""

import os
import socket

import pytest


def unavailable(how_to_get_it):
    """Skip for a missing server, except in CI, which promises to start them all."""
    if os.environ.get("ASKONCE_TEST_REQUIRE_SERVERS") == "1":
        pytest.fail(how_to_get_it)
    pytest.skip(how_to_get_it)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
