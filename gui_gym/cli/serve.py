"""`gui-gym serve`."""

import secrets
import socket
import sys
from typing import Annotated

import typer

from gui_gym.cli.shared import console
from gui_gym.config import require_extra
from gui_gym.errors import SetupError
from gui_gym.settings import load_settings

_MOST_REQUEST_BYTES = 2**20


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8770,
    host: Annotated[str, typer.Option(help="Nothing is encrypted: prefer a tunnel.")] = "127.0.0.1",
    sessions: Annotated[int, typer.Option(min=1, help="The most envs at once.")] = 64,
) -> None:
    """Offer this machine's browser and desktop to a trainer on another."""
    require_extra("serve", "openenv", "uvicorn", "websockets")
    # OpenEnv does without it, and would otherwise spend seconds on a web page that we do not serve.
    sys.modules.setdefault("gradio", None)  # type: ignore[arg-type]
    import uvicorn

    from gui_gym.runs.server import application

    given = load_settings().token
    token = given.get_secret_value().strip() if given else secrets.token_urlsafe(24)
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise SetupError(f"cannot listen on {host}:{port}: {error}. Give another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    port = listener.getsockname()[1]
    console.print(
        f"Serving on {host}:{port}. On the other machine:\n"
        f"  ssh -N -L {port}:127.0.0.1:{port} THIS_MACHINE &\n"
        f"  export GUI_GYM_SERVER=127.0.0.1:{port} GUI_GYM_TOKEN={'THE_SAME' if given else token}",
        soft_wrap=True,
    )
    config = uvicorn.Config(
        application(token, sessions),
        log_level="warning",
        ws_max_size=_MOST_REQUEST_BYTES,
        ws_per_message_deflate=False,
        # A trainer's long update can keep its client from answering for a while.
        ws_ping_timeout=600,
    )
    uvicorn.Server(config).run([listener])
