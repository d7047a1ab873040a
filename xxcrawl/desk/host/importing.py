"""The whole download of a video, as the host makes it: HLS through ffmpeg, and any other file with one request."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from xxcrawl import limits
from xxcrawl.desk.host.localfiles import local_video
from xxcrawl.desk.host.model import Download
from xxcrawl.errors import CrawlError, Reason, UsageError
from xxcrawl.language import tr
from xxcrawl.net.credentials import without_secrets
from xxcrawl.net.fetcher import checked
from xxcrawl.net.proxy import ProxyMiddleware
from xxcrawl.net.transport import NETWORK_FAULTS, Exchange, Pools
from xxcrawl.text import clock
from xxcrawl.urls import as_the_host_sends, is_within, origin, resolved

_DOWNLOAD_SECONDS = 1800
_HLS_INPUT = ("-protocol_whitelist", "http,https,tcp,tls,crypto", "-allowed_extensions", "ALL")
_NEWER_HLS_INPUT = (("-allowed_segment_extensions", "ALL"), ("-extension_picky", "0"))
_HLS_OUTPUT = ("-c", "copy", "-bsf:a", "aac_adtstoasc", "-movflags", "+faststart", "-f", "mp4")
_PRINTABLE = "".join(map(chr, range(0x21, 0x7F)))


class Importer:
    def __init__(self, proxy: str, hls_uses_proxy: bool) -> None:
        if not (shutil.which("ffmpeg") and shutil.which("ffprobe")):
            raise UsageError(tr("--full needs the programs ffmpeg and ffprobe, and they are not on the PATH."))
        self._proxies = ProxyMiddleware(proxy)
        self._hls_uses_proxy = hls_uses_proxy
        known = _run("ffmpeg", "-h", "demuxer=hls").stdout.split()
        self._hls_input = [*_HLS_INPUT, *(word for pair in _NEWER_HLS_INPUT if pair[0] in known for word in pair)]

    def can_fetch(self, media: Download) -> bool:
        """ffmpeg speaks only to plain HTTP proxies."""
        return not media.is_hls or self._hls_proxy(media).startswith("http://") or not self._hls_proxy(media)

    def import_video(self, media: Download, folder: Path, expected_seconds: float | None) -> None:
        """Raises a CrawlError unless the host would get all of the video. Nothing is kept."""
        path = folder / "download"
        try:
            if media.is_hls:
                self._copy_stream(media, path)
            elif not media.local_file:
                self._save(media, path)
            local_video(media.local_file or path)
            seconds = _seconds_of_video(media.local_file or path)
        finally:
            path.unlink(missing_ok=True)
        if seconds and expected_seconds and seconds < 0.95 * expected_seconds - 1:
            raise _fault(
                tr(
                    "it gives {clock} of {stated}",
                    clock=clock(max(round(seconds), 1)),
                    stated=clock(round(expected_seconds)),
                )
            )

    def _hls_proxy(self, media: Download) -> str:
        return self._proxies.proxy_for(checked(media.url)) if self._hls_uses_proxy else ""

    def _copy_stream(self, media: Download, path: Path) -> None:
        headers = {name.strip().title(): value.strip() for name, value in media.headers.items()}
        options = ["-user_agent", headers.pop("User-Agent"), *self._hls_input]
        if block := "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value):
            options += ["-headers", block]
        if proxy := self._hls_proxy(media):
            options += ["-protocol_whitelist", f"{_HLS_INPUT[1]},httpproxy"]
        done = _run("ffmpeg", *options, "-i", media.url, *_HLS_OUTPUT, "-y", str(path), proxy=proxy)
        if done.returncode:
            errors = [line.partition("[error] ")[2] for line in done.stderr.splitlines() if "[error] " in line]
            raise _fault(tr("ffmpeg fails: {errors}", errors=errors[0] if errors else done.stderr.strip()[-200:]))
        if missing := done.stderr.count("Failed to open segment"):
            raise _fault(tr("ffmpeg leaves out {missing} of its segments", missing=missing))
        if "Unable to open key file" in done.stderr:
            raise _fault(tr("ffmpeg can't get one of its keys"))

    def _save(self, media: Download, path: Path) -> None:
        url, headers = media.url.partition("#")[0], media.headers
        for _ in range(limits.REDIRECTS):
            status, location = self._get(url, headers, path)
            if 200 <= status < 300:
                return
            if not location or status not in (301, 302, 303, 307, 308):
                raise _fault(tr("{url} answers HTTP {status}", url=url, status=status))
            url = checked(resolved(url, location))
            headers = headers if is_within(url, media.url) else without_secrets(headers)
        raise _fault(tr("{url} redirects too often", url=media.url))

    def _get(self, url: str, headers: Mapping[str, str], path: Path) -> tuple[int, str]:
        """The status and the Location. A body that comes with success is written to `path`."""
        due = time.monotonic() + _DOWNLOAD_SECONDS
        target = "".join(url.split("/", 3)[3:])  # Go leaves its dots in
        url = as_the_host_sends(f"{origin(checked(url))}/{quote(target, _PRINTABLE, errors='surrogateescape')}")
        sent = {name.strip(): value.encode().decode("latin-1") for name, value in headers.items()}
        try:
            with path.open("wb") as file, contextlib.closing(Pools()) as pools:

                def keep(chunk: bytes) -> None:
                    if time.monotonic() > due:
                        raise TimeoutError(
                            tr("it is still coming after {download_seconds} s", download_seconds=_DOWNLOAD_SECONDS)
                        )
                    file.write(chunk)

                proxy = self._proxies.proxy_for(url)
                exchange = Exchange("GET", url, sent, b"", limits.REQUEST_SECONDS, 1, True, proxy, keep_body=keep)
                reply = exchange.perform(pools)
        except NETWORK_FAULTS as error:
            raise _fault(tr("the download of {url} breaks off: {error}", url=url, error=error)) from None
        location = next((value for name, value in reply.headers if name.lower() == "location"), "")
        return reply.status, location.encode("latin-1").decode("utf-8", "surrogateescape")


def _seconds_of_video(path: Path) -> float:
    entries = ("-select_streams", "v:0", "-show_entries", "stream=codec_type:format=duration", "-of", "json")
    done = _run("ffprobe", *entries, f"file:{path}")
    facts = {} if done.returncode else json.loads(done.stdout)
    if not facts.get("streams"):
        raise _fault(tr("ffprobe finds no video in what was downloaded"))
    return float(facts.get("format", {}).get("duration", 0))


def _run(program: str, *arguments: str, proxy: str = "") -> subprocess.CompletedProcess[str]:
    """The proxy goes in the environment, where other users can't read its password."""
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    try:
        return subprocess.run(
            [program, "-hide_banner", "-loglevel", "repeat+level+warning", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**environment, "http_proxy": proxy} if proxy else environment,
            timeout=_DOWNLOAD_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise _fault(
            tr(
                "{program} is still running after {download_seconds} s",
                program=program,
                download_seconds=_DOWNLOAD_SECONDS,
            )
        ) from None


def _fault(message: str) -> CrawlError:
    return CrawlError(Reason.BAD_MEDIA, message)
