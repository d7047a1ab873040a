"""The tracks that an MPEG transport stream lists in its programme map."""

from __future__ import annotations

import re
from collections.abc import Iterator

from xxcrawl.parse.containers import NO_PICTURE, Header

PACKET = 188
_THREE_PACKETS = re.compile(rb"G.{187}G.{187}G", re.DOTALL)
_SOUND_PACKET = re.compile(rb"\x00\x00\x01[\xc0-\xdf]..[\x80-\xbf].(.)", re.DOTALL)  # and its header's length
_LATM_MARK = 0x2B7
_PICTURES = {0x01, 0x02, 0x10, 0x1B, 0x24, 0x33, 0x42, 0xEA}
_SOUNDS = {0x03: "mp3", 0x04: "mp3", 0x0F: "aac", 0x11: "latm", 0x81: "ac-3", 0x82: "dts", 0x87: "ec-3", 0x8A: "dts"}
_PRIVATE_DATA, _REGISTRATION = 0x06, 0x05
_SOUND_DESCRIPTORS = {0x6A: "ac-3", 0x7A: "ec-3", 0x7B: "dts"}
_REGISTERED_SOUNDS = {b"Opus": "opus", b"AC-3": "ac-3", b"EAC3": "ec-3", b"DTS1": "dts", b"DTS2": "dts", b"DTS3": "dts"}


def first_packet(data: bytes) -> int | None:
    """Where the packets begin. Some sites put other bytes before them."""
    packets = _THREE_PACKETS.search(data)
    return packets.start() if packets else None


def read_transport_stream(data: bytes, header: Header) -> None:
    streams = list(_streams(data[first_packet(data) or 0 :]))
    if streams and not any(kind in _PICTURES for kind, _ in streams):
        header.flaw = NO_PICTURE
    for kind, descriptors in streams:
        if sound := _described_sound(descriptors) if kind == _PRIVATE_DATA else _SOUNDS.get(kind):
            header.sounds.append("latm" if sound == "aac" and _starts_as_latm(data) else sound)


def _starts_as_latm(data: bytes) -> bool:
    """ffmpeg's own HLS muxer lists such sound as plain AAC, so only its first frame tells."""
    packet = _SOUND_PACKET.search(data)
    frame = data[packet.end() + packet[1][0] :][:2] if packet else b""
    return int.from_bytes(frame, "big") >> 5 == _LATM_MARK


def _described_sound(descriptors: bytes) -> str:
    while len(descriptors) >= 2:
        tag, end = descriptors[0], 2 + descriptors[1]
        if sound := _REGISTERED_SOUNDS.get(descriptors[2:6]) if tag == _REGISTRATION else _SOUND_DESCRIPTORS.get(tag):
            return sound
        descriptors = descriptors[end:]
    return ""


def _streams(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The type and the descriptors of each stream in the first programme map."""
    for at in range(0, len(data) - PACKET + 1, PACKET):
        packet = data[at : at + PACKET]
        payload = packet[5 + packet[4] :] if packet[3] & 0x20 else packet[4:]
        table = payload[1 + payload[0] :] if payload and packet[0] == 0x47 and packet[1] & 0x40 else b""
        if len(table) > 12 and table[0] == 0x02:
            end = min(_length(table, 1) - 1, len(table) - 4)  # a checksum follows the streams
            entry = 12 + _length(table, 10)
            while entry < end:
                following = entry + 5 + _length(table, entry + 3)
                yield table[entry], table[entry + 5 : following]
                entry = following
            return


def _length(table: bytes, at: int) -> int:
    return int.from_bytes(table[at : at + 2], "big") & 0x0FFF
