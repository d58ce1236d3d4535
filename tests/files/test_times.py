import pickle
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from tui_olg.base.errors import InputError
from tui_olg.files.description import Layout
from tui_olg.files.tables import rows
from tui_olg.files.tables.log import NO_ROW, Log
from tui_olg.files.tables.log_columns import LogColumns
from tui_olg.files.tables.times import day_orders, instants_of, is_time, readable
from tui_olg.files.tables.typed_times import first_at

MOMENT = datetime(2025, 3, 4, 21, 5, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-04 21:05:30",
        "2025-03-04T21:05:30Z",
        "2025-03-04T23:05:30.000000000+02:00",
        "2025-03-04 21:05:30 UTC",
        "2025-03-04 16:05:30 EST",
        "2025-03-04 22:05:30 +0100 CET",
        "2025-03-04 21:05:30,000",
        "20250304T210530Z",
        "2025/3/4 21:05:30",
        "04.03.2025 21:05:30",
        "4/3/25, 9:05:30\u202fPM",
        "[04/Mar/2025:22:05:30 +0100]",
        "Tue, 04 Mar 2025 21:05:30 GMT",
        "Tue Mar  4 21:05:30 2025",
        "Tue Mar 04 2025 23:05:30 GMT+0200 (Eastern European Standard Time)",
        "March 4, 2025 9:05:30 pm",
        "4-Mar-25 21:05:30",
        "04-Mar-2025 21:05:30",
        "04-03-2025 21:05:30",
        "Tue Mar 04 21:05:30 +0000 2025",
        "2025-03-05 00:05:30.000 +0300 +03",
        "2025-03-04 21.05.30",
        "2025-03-04_21-05-30",
        "2025年3月4日 21:05:30",
        "2025-03-05 06:05:30 Asia/Tokyo",
        "2025-03-04T22:05:30+01:00[Europe/Paris]",
    ],
)
def test_one_instant_however_it_is_written(written):
    assert is_time(written)
    assert instants_of([written], day_first=True)[0] == MOMENT.timestamp()
    among_others = instants_of(["never", "", written], day_first=True)
    assert np.array_equal(among_others, [np.nan, np.nan, MOMENT.timestamp()], equal_nan=True)


@pytest.mark.parametrize("places", ["", ".0", "000", "000000", "000000000"])
def test_a_unix_time_in_any_unit_is_that_instant_and_is_shown_as_a_date(places):
    written = f"{MOMENT.timestamp():.0f}{places}"
    assert instants_of([written], False)[0] == pytest.approx(MOMENT.timestamp(), abs=1e-6)
    assert readable(written) == "2025-03-04 21:05:30Z"


def test_a_clock_with_dashes_is_not_taken_for_a_day_and_a_month():
    assert day_orders(["2025-03-04_09-05-30"]) == set()


def test_a_short_date_with_points_is_read_in_a_column_of_times():
    assert instants_of(["04.03.25"], True)[0] == datetime(2025, 3, 4, tzinfo=UTC).timestamp()


def test_other_numbers_stand_for_themselves():
    assert instants_of(["29.5", "1500000000000"], False).tolist() == [29.5, 1.5e12]


@pytest.mark.parametrize("text", ["1.2.10", "10-11-12", "May", "March 4", "Mon", "3:1", "7"])
def test_what_may_be_a_name_is_no_time(text):
    assert not is_time(text)


def place_of(typed, times, present=0):
    log = Log.of_cells(LogColumns(("t",), "t"), [(time,) for time in times])
    return first_at(log, typed, np.arange(len(times)), present)


@pytest.mark.parametrize(
    ("times", "typed", "present", "row"),
    [
        (["2025-01-01 09:00", "2025-01-01 10:00", "2025-01-02 09:30"], "9:10", 0, 1),
        (["2025-01-01 09:00", "2025-01-02 08:00", "2025-01-02 09:30"], "9:10", 1, 2),
        (["2025-01-01T09:00+02:00", "2025-01-03T10:00+02:00"], "2025-01-02", 0, 1),
        (["2025-01-01T09:00+02:00", "2025-01-01T10:00+02:00"], "7:30Z", 0, 1),
        (["2025-01-01 14:00:00 UTC", "2025-01-01 14:31:00 UTC"], "14:30", 0, 1),
        (["1/13/2025 9:35", "1/13/2025 9:50", "1/13/2025 10:35"], "9:45", 0, 1),
        (["1/13/2025 9:35 AM", "1/13/2025 2:40 PM"], "14:30", 0, 1),
        (["1735722000", "1735725600000"], "2025-01-01 09:30", 0, 1),
        (["1735722000000000", "1735725600000000"], "1735722001", 0, 1),
        (["9:00:00", "10:00:00"], "9:30", 0, 1),
        (["31/01/2025 09:00", "01/02/2025 10:00"], "01/02/2025", 0, 1),
        (["31/01/2025 09:00", "01/02/2025 10:00", "01/03/2025 10:00"], "2025-02", 0, 1),
        (["2025-01-03", "2025-01-02", "2025-01-01"], "2025-01-02", 0, 1),
        (["0.0", "29.0", "1228.0"], "30.0", 0, 2),
        (["4 janv. 2025", "5 janv. 2025"], "5 janv", 0, 1),
    ],
)
def test_a_typed_time_finds_the_earliest_row_from_then_on(times, typed, present, row):
    assert place_of(typed, times, present) == row


def test_a_time_is_typed_as_it_is_shown_after_the_clocks_change():
    summer = MOMENT.replace(month=7).astimezone(timezone(timedelta(hours=2)))
    later = [(summer + timedelta(minutes=20 * step)).isoformat() for step in range(9)]
    assert place_of(later[2][:19], ["2025-01-01T09:00+01:00", *later]) == 3


@pytest.mark.parametrize(("typed", "cause"), [("soon", "such as"), ("2030-01-01", "the last is")])
def test_a_time_that_finds_no_row_says_why(typed, cause):
    with pytest.raises(InputError, match=f"{cause}.* 2025-01-01 09:00"):
        place_of(typed, ["2025-01-01 09:00"])


def test_a_later_date_may_show_that_the_day_comes_first():
    columns = LogColumns(("t",), "t")
    log = Log.of_cells(columns, [("11/02/2025",), ("12/02/2025",)])
    assert np.diff(log.instants).tolist() == [30 * 86400]
    log.extend(Log.of_cells(columns, [("13/02/2025",)]))
    assert np.diff(log.instants).tolist() == [86400, 86400]


def test_a_log_sent_in_parts_is_the_same_log():
    columns = LogColumns(("day", "clock", "source"), "clock", "day")
    cells = [("2025-01-01", f"{hour}:00", "ab"[hour % 2]) for hour in range(5)]
    whole, copy = Log.of_cells(columns, cells), Log()
    for part in (slice(0, 0), slice(0, 2), slice(2, None)):
        copy.extend(pickle.loads(pickle.dumps(whole.only(part))))
    assert [copy.cells(row) for row in range(len(copy))] == cells and copy.cells(NO_ROW) == ()
    assert copy.shown(3) == {"clock": "2025-01-01 3:00", "source": "b"}
    assert np.diff(copy.instants).tolist() == [3600] * 4


@pytest.mark.parametrize(
    ("body", "columns"),
    [
        ('"a",1\n"b",""\nc,3', [["a", "b", "c"], ["1", "", "3"]]),
        ('"a,b",1\n"c,d",2', []),
        ('a"b",1\nc,2', []),
        ('"a""b",1\nc,2', []),
        ('"a\nb",1', []),
        ("a,1\nb,2\nc,3,x", []),
        ("a,1\nb,2\n#c,3", []),
    ],
)
@pytest.mark.parametrize("block", [1, 99])
def test_only_a_plain_rectangle_is_cut_in_blocks(body, columns, block, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK", block)
    assert rows.plain_columns(body, Layout(), values_repeat=True) == columns


def test_a_logs_times_are_pickled_whole_however_many_batches_they_fill(monkeypatch):
    monkeypatch.setattr("tui_olg.files.tables.log.ROWS_AT_ONCE", 2)
    cells = [(f"2025年3月{day}日",) for day in range(1, 6)]
    sent = pickle.loads(pickle.dumps(Log.of_cells(LogColumns(("time",), "time"), cells)))
    assert [sent.cells(row) for row in range(len(sent))] == cells
