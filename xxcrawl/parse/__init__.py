"""Bytes to values: markup, data, scripts, codings, playlists and the heads of files. Nothing here does I/O."""
