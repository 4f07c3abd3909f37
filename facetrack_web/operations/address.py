"""Where `serve` listens, and the address at which browsers reach it.

`cli` reads these options before Django starts, because the settings follow from the address.
"""

import argparse
import os
import socket
from pathlib import Path

import psutil

_EVERY_INTERFACE = ("0.0.0.0", "::")
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def add_listening_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 for the whole network")
    parser.add_argument("--port", default=8000, type=port_number, help="default: 8000")
    parser.add_argument(
        "--https",
        nargs="?",
        const=True,
        type=Path,
        metavar="PEM",
        help="use HTTPS, with a self-signed certificate or a file of key and certificate chain",
    )


def port_number(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def adopt_public_address(arguments: list[str]) -> None:
    """Default FACETRACK_URL to the address that these `serve` arguments give."""
    parser = argparse.ArgumentParser("facetrack serve", add_help=False)
    add_listening_arguments(parser)
    options, _ = parser.parse_known_args(arguments)
    if not os.environ.get("FACETRACK_URL") and (options.https or options.host not in _LOOPBACK):
        os.environ["FACETRACK_URL"] = address_of(options.host, options.port, bool(options.https))


def address_of(host: str, port: int, https: bool) -> str:
    if host in _EVERY_INTERFACE:
        host = _network_address()
    if ":" in host:
        host = f"[{host}]"
    return f"{'https' if https else 'http'}://{host}:{port}"


def _network_address() -> str:
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = (
        str(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
    )
    return next((ip for ip in addresses if not ip.startswith(("127.", "169.254."))), "127.0.0.1")
