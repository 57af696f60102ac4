"""`parlascope serve`: the web server, and the workers when there is no Redis."""

import signal
import socket
import sys
from contextlib import nullcontext
from importlib.metadata import version
from typing import Annotated, Any

import typer
import waitress
from django.conf import settings
from waitress.server import BaseWSGIServer, MultiSocketServer

from parlascope.accounts.invitations import first_admin_path
from parlascope.errors import UserError
from parlascope.jobs.pool import WorkerPool
from parlascope.ui.console import command_group

EVERY_ADDRESS = ("0.0.0.0", "::")
THREADS = 16
EARLY_REFUSAL_VERSION = "3.0."  # of waitress

app = command_group()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Address to listen on. 0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="Port to listen on.")] = 8000,
) -> None:
    """Start the web server and its workers. Ctrl-C stops everything."""
    own_name = socket.gethostname() if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    if settings.DEBUG and (host in EVERY_ADDRESS or own_name not in settings.LOCAL_HOSTS):
        raise UserError(f"PARLASCOPE_DEBUG shows internal details to visitors. Unset it to listen on {host}.")
    public_name = settings.MAIN_HOST if settings.MAIN_HOST and host in EVERY_ADDRESS else own_name
    settings.ALLOWED_HOSTS.append(own_name)
    server = _listen(host, port)

    address = settings.PUBLIC_URL or f"http://{public_name}:{port}"
    print(f"Parlascope is running at {address}/ with its data in {settings.HOME}")
    if settings.DEBUG:
        print("PARLASCOPE_DEBUG is on: error pages show internal details.")
    if path := first_admin_path():
        print(f"\nOpen this link to create the first admin. It works once:\n\n    {address}{path}\n")
    print("Press Ctrl-C to stop.", flush=True)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with nullcontext() if settings.REDIS_URL else WorkerPool(settings.WORKERS):
        server.run()  # returns on Ctrl-C
    print("Stopped. Unfinished jobs continue at the next start.")


def _listen(host: str, port: int) -> BaseWSGIServer | MultiSocketServer:
    from parlascope.wsgi import application  # this loads every view, which --help does not need

    # The proxy says who the visitor is, so that wrong passwords lock out one address and not everybody.
    behind_proxy: dict[str, Any] = {
        "url_scheme": "https",
        "trusted_proxy": settings.PROXY_ADDRESS,
        "trusted_proxy_headers": {"x-forwarded-for"},
    }
    listeners: dict[int, Any] = {}  # a name such as localhost has one for each of its addresses
    try:
        server = waitress.create_server(
            application,
            map=listeners,
            host=host,
            port=port,
            threads=THREADS,
            connection_limit=500,
            # What a client has not read yet goes to a temporary file, so a stalled download never holds a thread.
            outbuf_high_watermark=sys.maxsize,
            asyncore_use_poll=True,
            max_request_body_size=settings.MAX_UPLOAD_BYTES,
            **(behind_proxy if settings.IS_BEHIND_HTTPS else {}),
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}). Try another --host or --port.") from error
    # The subclasses depend on waitress's internals. With another version, Django refuses an upload once it has arrived.
    if version("waitress").startswith(EARLY_REFUSAL_VERSION):
        from parlascope.ops.early_refusal import CheckingChannel

        for listener in listeners.values():
            if isinstance(listener, BaseWSGIServer):
                listener.channel_class = CheckingChannel
    return server
