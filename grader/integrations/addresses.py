"""Which addresses of other systems may be sent tokens and grades."""

import ipaddress
from urllib.parse import urlsplit


def is_secure(url: str) -> bool:
    """What is sent there crosses a network only under TLS."""
    if not (url.isascii() and url.isprintable()) or "\\" in url:
        return False  # Another parser may find another host in it.
    try:
        parts = urlsplit(url)
        if not (host := parts.hostname) or parts.scheme != "http":
            return bool(host) and parts.scheme == "https"
        return host.rpartition(".")[2] == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
