"""The files that tasks name: beside the task file, or downloaded once into a cache."""

import hashlib
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated
from urllib.parse import urlsplit

import platformdirs
import requests
import urllib3
from pydantic import Field, PlainValidator, ValidationError, ValidationInfo
from pydantic_settings import BaseSettings

from gui_gym.errors import ConfigError, ServiceError, SetupError
from gui_gym.model_api import is_loopback
from gui_gym.rewards.getters.spec import Loading
from gui_gym.rewards.office.files import MOST_BYTES
from gui_gym.settings import Settings

_PAUSES = (0.0, 0.25, 1.0)
"""Before each try."""

_LONGEST_SILENCE = 30.0
_CHUNK = 1 << 20
_TOO_SLOW = "it took too long. Raise GUI_GYM_DOWNLOAD_TIMEOUT"


class _DownloadSettings(BaseSettings):
    model_config = Settings.model_config

    downloads: Path = Field(
        default_factory=lambda: platformdirs.user_cache_path("gui-gym") / "downloads"
    )
    download_timeout: float = Field(300, gt=0, allow_inf_nan=False)


def _settings() -> _DownloadSettings:
    try:
        return _DownloadSettings()
    except ValidationError as error:
        raise ConfigError(f"GUI_GYM_DOWNLOAD_TIMEOUT: {error.errors()[0]['msg']}") from None


@dataclass(frozen=True)
class Resource:
    """A file of the task's, which is read only when an episode needs it."""

    source: str | Path | bytes
    """An address, a path or the content itself."""

    @property
    def is_at_hand(self) -> bool:
        """Whether reading it needs no download."""
        return not isinstance(self.source, str) or cached_path(self.source).is_file()

    def read(self) -> bytes:
        """Return the content. A download that fails raises `ServiceError`."""
        if isinstance(self.source, bytes):
            return self.source
        path = download(self.source) if isinstance(self.source, str) else self.source
        try:
            return path.read_bytes()
        except OSError as error:
            raise ConfigError(f"cannot read {path}: {error.strerror}") from error


def file_beside(name: str, loading: Loading) -> Path:
    """Return a file in or below the task file's folder. A link cannot lead out of it."""
    folder = loading.folder.resolve()
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(folder):
        raise ConfigError(f"{name!r} is outside the task file's folder. Move it into {folder}")
    if not os.path.isfile(path) or path.stat().st_size > MOST_BYTES:  # noqa: PTH113 - never raises
        raise ConfigError(f"{name!r} is not a file of at most {MOST_BYTES >> 20} MB in {folder}")
    return path


def _resource(given: object, info: ValidationInfo) -> Resource:
    assert isinstance(info.context, Loading)
    if isinstance(given, dict) and isinstance(given.get("text"), str):
        return Resource(given["text"].encode())
    if not isinstance(given, str):
        raise ConfigError(f"a file is an address, a path or {{text: ...}}, not {given!r:.60}")
    if "://" not in given:
        return Resource(file_beside(given, info.context))
    if urlsplit(given).scheme not in ("http", "https") or not urlsplit(given).hostname:
        raise ConfigError("an address must start with http:// or https:// and a host")
    info.context.urls.append(given)
    return Resource(given)


GivenFile = Annotated[Resource, PlainValidator(_resource)]


def cached_path(url: str) -> Path:
    """Return where a download is kept. No part of the name is the task file's to choose."""
    name = hashlib.sha256(url.encode(errors="surrogatepass")).hexdigest()
    return _settings().downloads.expanduser() / name


def shown(url: str) -> str:
    """Return an address without its login and query, which may hold secrets."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def download(url: str) -> Path:
    """Return the cached copy of an address. A copy appears whole or not at all."""
    path = cached_path(url)
    if path.is_file():
        return path
    deadline = time.monotonic() + _settings().download_timeout
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", dir=path.parent) as folder:
            part = Path(folder, "download")
            problem = _try_until(deadline, url, part)
            if not problem:
                return part.replace(path)
    except OSError as error:
        raise SetupError(
            f"cannot write to {path.parent}: {error.strerror}. Set GUI_GYM_DOWNLOADS to a folder"
        ) from error
    raise ServiceError(
        f"cannot download {shown(url)}: {problem}. If you have the file, copy it to {path}"
    )


class _RefusedError(Exception):
    """Trying again would not help."""


def _try_until(deadline: float, url: str, part: Path) -> str:
    """Return what went wrong, if anything."""
    problem = _TOO_SLOW
    for pause in _PAUSES:
        if time.monotonic() + pause >= deadline:
            break
        time.sleep(pause)
        try:
            with part.open("wb") as file:
                _copy(url, file, deadline)
                file.flush()
                os.fsync(file.fileno())
        except _RefusedError as refusal:
            return str(refusal)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            problem = f"the connection failed ({type(error).__name__})"
        else:
            return ""
    return problem if time.monotonic() < deadline else _TOO_SLOW


def _copy(url: str, file: IO[bytes], deadline: float) -> None:
    parts = urlsplit(url)
    silence = min(_LONGEST_SILENCE, max(deadline - time.monotonic(), 0.001))
    with requests.Session() as session:
        session.trust_env = not is_loopback(parts.hostname or "")
        with session.get(url, stream=True, timeout=silence) as response:
            if response.status_code == 429 or response.status_code >= 500:
                response.raise_for_status()
            if response.status_code != 200:
                raise _RefusedError(f"the server answered {response.status_code}")
            is_page = response.headers.get("Content-Type", "").startswith("text/html")
            if is_page and not parts.path.lower().endswith((".html", ".htm")):
                raise _RefusedError("the server sent a web page, such as a login or quota notice")
            while chunk := response.raw.read1(_CHUNK, decode_content=True):
                file.write(chunk)
                if file.tell() > MOST_BYTES:
                    raise _RefusedError(f"it is over {MOST_BYTES >> 20} MB")
                if time.monotonic() > deadline:
                    raise _RefusedError(_TOO_SLOW)
