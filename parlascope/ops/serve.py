"""`parlascope serve`: the web server, and the workers when there is no Redis."""

import gc
import resource
import signal
import socket
import sys
from contextlib import nullcontext
from typing import Annotated, Any
from wsgiref.types import WSGIApplication

import typer
import waitress
from django.conf import settings
from waitress.server import BaseWSGIServer, MultiSocketServer

from parlascope.accounts.invitations import first_admin_path
from parlascope.errors import UserError
from parlascope.jobs.fleet import Fleet
from parlascope.ops.application import prepare_to_serve
from parlascope.ops.early_refusal import CheckingChannel
from parlascope.ui.console import command_group

EVERY_ADDRESS = ("0.0.0.0", "::")

app = command_group()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Address to listen on; 0.0.0.0 lets others in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="Port to listen on.")] = 8000,
) -> None:
    """Start the web server and its workers. Ctrl-C stops everything."""
    own_name = socket.gethostname() if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    public_name = settings.MAIN_HOST if settings.MAIN_HOST and host in EVERY_ADDRESS else own_name
    settings.ALLOWED_HOSTS.append(own_name)
    _allow_open_files(settings.DATA_UPLOAD_MAX_NUMBER_FILES + 1000)
    server = _listen(prepare_to_serve(settings.FILE_UPLOAD_TEMP_DIR), host, port)

    address = settings.PUBLIC_URL or f"http://{public_name}:{port}"
    print(f"Parlascope is running at {address}/ with its data in {settings.HOME}")
    if path := first_admin_path():
        print(f"\nOpen this link to create the first admin. It works once:\n\n    {address}{path}\n")
    print("Press Ctrl-C to stop.", flush=True)

    # This process makes no millions of rows, and would otherwise hold 40 MB of its requests' cycles.
    gc.freeze()
    gc.set_threshold(10_000)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with nullcontext() if settings.REDIS_URL else Fleet(settings.WORKERS):
        server.run()  # returns on Ctrl-C
    print("Stopped. Unfinished jobs go on at the next start.")


def _listen(application: WSGIApplication, host: str, port: int) -> BaseWSGIServer | MultiSocketServer:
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
            threads=16,
            connection_limit=500,
            outbuf_high_watermark=2**19,  # by default, each download holds 16 MB
            asyncore_use_poll=True,
            max_request_body_size=settings.MAX_UPLOAD_BYTES,
            **(behind_proxy if settings.IS_BEHIND_HTTPS else {}),
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}). Try another --host or --port.") from error
    for listener in listeners.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = CheckingChannel
    return server


def _allow_open_files(count: int) -> None:
    """Django holds every file of an uploaded folder open until the request ends."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
