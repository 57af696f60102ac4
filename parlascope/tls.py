"""TLS connections check the server's certificate and host name, which the libraries skip by default."""

import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit


def verified_redis_url(url: str) -> str:
    """Options in the address win, such as ssl_ca_certs for a private authority."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(parts.query))
    return parts._replace(query=urlencode(options)).geturl()


def verified_postgres_options(options: dict[str, Any]) -> dict[str, Any]:
    """To libpq, sslmode=require means encryption without checking who answers."""
    if options.get("sslmode") not in ("require", "verify-full"):
        return options
    trusted = {}
    if not ("PGSSLROOTCERT" in os.environ or Path("~/.postgresql/root.crt").expanduser().exists()):
        # The OpenSSL inside psycopg's wheel may not know where this system keeps its authorities.
        trusted = {"sslrootcert": ssl.get_default_verify_paths().cafile or "system"}
    return trusted | options | {"sslmode": "verify-full"}
