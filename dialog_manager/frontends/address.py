"""The address that a server listens on."""

import os
import socket
from functools import lru_cache
from ipaddress import ip_address

from dialog_manager.errors import DialogManagerError


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """By the name alone: what DNS says of any other name can change."""
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise DialogManagerError(f"cannot listen on {host} port {port}: {cause}") from error


def address_of(listener: socket.socket) -> str:
    """`host:port`, as in a URL."""
    host, port = listener.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
