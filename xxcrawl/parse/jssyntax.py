"""As much of JavaScript's grammar as the reader needs."""

import re

# A closing quote is optional, so that no text is scanned twice.
TOKEN = re.compile(
    r"""(?:(?<=[(,=:!&|?])\s{0,8}/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,60}\]){1,120}/)?\s*
    (?:(?P<name>(?:[^\W\d]|\$)[\w$.]*)
    |(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
    |"(?P<double>[^"\\\n]*(?:\\.[^"\\\n]*){0,200000})"?
    |'(?P<single>[^'\\\n]*(?:\\.[^'\\\n]*){0,200000})'?
    |`(?P<template>[^`\\]*(?:\\.[^`\\]*){0,200000})`?
    |(?P<number>-?[0-9]{1,18}(?:\.[0-9]{1,18})?)
    |(?P<mark>[=!]==?|=>|![01]|.|\Z))""",
    re.VERBOSE | re.DOTALL,
)
ASSIGNED = re.compile(r"(?<![\w$.])\.*([\w$][\w$.]*)\s*\+?=")  # it may match too much, as in a string
OBJECT_START = re.compile(
    r"""\s*(?:\}|/[/*]|\.\.\.|(?:[\w$]{1,80}|"(?:[^"\\]|\\.){0,200}"|'(?:[^'\\]|\\.){0,200}')\s{0,80}[:,])"""
)
PLACEHOLDER = re.compile(r"\$\{([^{}]{0,200})\}")
