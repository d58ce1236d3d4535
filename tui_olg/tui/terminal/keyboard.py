"""From the terminal's bytes to events, so that nothing but a key is ever taken for one.

Textual gives up on an escape sequence after a tenth of a second and replays it as keys, so a
mouse report that stalls on a slow link types its digits. Here a sequence waits until it is whole.
"""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from textual import events
from textual._xterm_parser import XTermParser
from textual.message import Message

ESC = b"\x1b"
LONGEST_KEY = 32  # Textual replays a longer sequence as keys
_WHOLE = re.compile(
    rb"\x1b\[200~(?P<paste>.*?)\x1b\[201~"
    rb"|\x1b\]11;rgba?:(?P<background>[0-9a-fA-F/]+)(?:\x07|\x1b\\)"
    rb"|(?P<old_mouse>\x1b\[M...)"
    rb"|\x1b\[[\d:]*;[\d:]*;(?P<code_points>\d{1,7}(?::\d{1,7})*)u"  # kitty's key, with its text
    rb"|(?P<sequence>\x1b\[(?!200~|M)\[?[0-?]*[!-/]*[@-~]|\x1bO[@-~])"
    rb"|(?P<text>[^\x1b]+)",
    re.DOTALL,
)
_UNFINISHED = re.compile(
    rb"\x1b(?:\[200~.*|\[M.{0,2}|\[\[?[0-?]*[!-/]*|\](?:1|11|11;[ -~]*\x1b?)?|O)?", re.DOTALL
)
_BROKEN_OFF = re.compile(rb"\x1b\[[0-?]*[!-/]*|\x1b\]11;[ -~]*")
# Kitty's protocol reports these too: the locks, and Shift, Ctrl, Alt and their like on their own.
_MODIFIER = re.compile(rb"\x1b\[(?:5735[89]|57360|5744[1-9]|5745[0-4])(?:;[\d:;]*)?u")
# After esc and a bracket, these are more likely the rest of a report than keys.
_GOES_ON = re.compile(rb"\x1b[\[\]][0-?A-DM]")


@dataclass
class BackgroundColour(Message):
    """The terminal's answer to being asked for it."""

    light: bool


class Keyboard:
    def __init__(self) -> None:
        self._unfinished = b""
        self._taken_for_keys = b""  # a sequence's opening, if the stall came right after it
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    @property
    def undecided(self) -> bool:
        """Whether what has come so far may be the escape key."""
        return self._unfinished in (ESC, b"\x1bO", b"\x1b]")

    def feed(self, data: bytes) -> Iterator[Message]:
        opening, self._taken_for_keys = self._taken_for_keys, b""
        if opening and _GOES_ON.match(opening + data):
            data = opening + data
        elif opening == ESC and data in (b"[", b"]"):
            self._taken_for_keys = opening + data
        data, self._unfinished = self._unfinished + data, b""
        while data:
            if whole := _WHOLE.match(data):
                yield from self._events(whole)
                data = data[whole.end() :]
            elif _UNFINISHED.fullmatch(data):
                self._unfinished, data = data, b""
            elif broken := _BROKEN_OFF.match(data):
                data = data[broken.end() :]
            else:
                yield events.Key("escape", "\x1b")
                data = data[1:]

    def pause(self) -> Iterator[Message]:
        """Nothing has come for a while."""
        if self.undecided:
            opening, self._unfinished = self._unfinished, b""
            yield events.Key("escape", "\x1b")
            yield from self.feed(opening[1:])
            self._taken_for_keys = opening

    def _events(self, whole: re.Match[bytes]) -> Iterator[Message]:
        if whole["paste"] is not None:
            yield events.Paste(whole["paste"].decode(errors="replace"))
        elif colour := whole["background"]:
            channels = [int(part[:1] or b"0", 16) for part in colour.split(b"/")[:3]]
            yield BackgroundColour(light=sum(channels) > 3 * 8)
        elif code_points := whole["code_points"]:  # an input method sends a whole phrase so
            yield from _typed(_text_of(code_points))
        elif sequence := whole["sequence"]:
            if len(sequence) <= LONGEST_KEY and not _MODIFIER.fullmatch(sequence):
                yield from _typed(sequence.decode())
        elif whole["text"]:
            yield from _typed(self._decode(whole["text"]))


def _text_of(code_points: bytes) -> str:
    numbers = map(int, code_points.split(b":"))
    return "".join(chr(number) for number in numbers if number <= sys.maxunicode)


def _typed(text: str) -> Iterable[Message]:
    """The parser would take an empty text for the end of its input."""
    return XTermParser().feed(text) if text else ()
