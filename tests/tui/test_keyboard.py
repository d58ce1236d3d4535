"""What counts as a key, however the bytes arrive and however the key is held."""

from itertools import combinations

import pytest
from textual import events

from tui_olg.tui.actions.keys import RepeatGuard
from tui_olg.tui.dialogs import TextBox
from tui_olg.tui.terminal.keyboard import BackgroundColour, Keyboard

REPORTS = [
    b"\x1b[<35;12;5M",
    b"\x1b[<0;3;8m",
    b"\x1b[M 3\xe9",
    b"\x1b[32;13;8M",
    b"\x1b[12;38R",
    b"\x1b[?2026;2$y",
    b"\x1b[?61;4;6;7;14;21;22;23;24;28;32;42c",
    b"\x1b]11;rgb:1313/3838/1212\x1b\\",
    b"\x1b[200~38\x1b[201~",
]


def heard(*pieces):
    """With a stall after each piece."""
    keyboard = Keyboard()
    return [event for piece in pieces for event in (*keyboard.feed(piece), *keyboard.pause())]


def keys(*pieces):
    return [event.key for event in heard(*pieces) if isinstance(event, events.Key)]


@pytest.mark.parametrize("report", REPORTS)
def test_a_report_types_no_digit_wherever_it_stalls(report):
    assert keys(report + b"7") == ["7"]
    for first, second in combinations(range(1, len(report) + 1), 2):
        pieces = filter(None, (report[:first], report[first:second], report[second:], b"7"))
        typed = keys(*pieces)
        assert [key for key in typed if key.isdigit()] == ["7"], (first, second)
        assert first == 1 or typed == ["7"] or report[:first] == b"\x1b]"


def test_keys_are_still_keys():
    assert keys(b"\x1b", b"3", b"\x1b", b"]", b"p") == [
        "escape",
        "3",
        "escape",
        "right_square_bracket",
        "p",
    ]
    assert keys(b"\x1bq\x1b[A\x1bOP\x1b[", b"6~") == ["escape", "q", "up", "f1", "pagedown"]
    assert keys(b"\xc3", b"\xa9\x1b[<3\x03") == ["é", "ctrl+c"]
    assert keys(b"\xe9q")[-1] == "q"


@pytest.mark.parametrize("code", [57358, 57360, 57441, 57442, 57447, 57449, 57453])
def test_a_modifier_or_a_lock_alone_is_no_key(code):
    assert keys(b"\x1b[%du" % code, b"\x1b[%d;2u" % code, b"\x1b[111;2;79u") == ["O"]


def test_kitty_s_keys_are_those_of_any_terminal():
    kitty = b"\x1b[32;;32u\x1b[46;2;62u\x1b[57400;129;49u\x1b[13u\x1b[99;5u\x1b[9;2u"
    assert keys(kitty) == keys(b" >1\r\x03\x1b[Z")


@pytest.mark.parametrize("phrase", ["図", "図書館の本", "これは長い日本語の文章です" * 9])
def test_an_input_method_s_phrase_is_typed_whole(phrase):
    event = f"\x1b[0;;{':'.join(str(ord(char)) for char in phrase)}u".encode()
    for pieces in ([event], [event[:7], event[7:]]):
        assert "".join(key.character for key in heard(*pieces)) == phrase


def test_a_key_that_edits_nothing_leaves_the_suggestion_to_be_replaced():
    box = TextBox("Export", lambda typed: print, "karate-predictions.csv")
    for key, character in [("f5", None), ("O", "O"), ("k", "k")]:
        box.press(key, character)
    assert box.text == "Ok"


def test_the_background_is_light_or_dark():
    replies = heard(b"\x1b]11;rgb:fdfd/f6f6/e3e3\x07", b"\x1b]11;rgb:00/2b/36\x07")
    assert [reply.light for reply in replies if isinstance(reply, BackgroundColour)] == [
        True,
        False,
    ]


class Alarm:
    def __init__(self, due, ring):
        self.due, self.ring = due, ring

    def stop(self):
        self.due = None


@pytest.mark.parametrize(
    ("times", "counted"),
    [
        ([0, *(0.5 + 0.033 * beat for beat in range(60))], [0]),
        ([0.09 * beat for beat in range(30)], [0]),
        ([0, 0.3, 0.6, 3], [0, 0.3, 0.6, 3]),
        ([0, 0.5, 0.53, 0.56, 0.9], [0, 0.9]),
    ],
)
def test_a_held_key_counts_once(times, counted):
    alarms, ran = [], []

    def after(delay, ring):
        alarms.append(Alarm(now + delay, ring))
        return alarms[-1]

    guard = RepeatGuard(after)
    for now in [*times, 99]:
        for alarm in alarms:
            if alarm.due is not None and alarm.due <= now:
                alarm.ring()
        if now in times:
            guard.press("1", now, lambda now=now: ran.append(now))
    assert ran == counted
