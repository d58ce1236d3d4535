from explorer import opened

SMALL = (80, 24)


def test_a_few_keys_say_when_the_example_went_wrong_and_whose_fault_it_was():
    with opened("replay", "incident", size=SMALL) as terminal:
        terminal.press("?").wait("Find when a log went wrong")
        terminal.press("?R").wait(r"33% +900–1,138 from 2025-03-03 14:33:38")
        terminal.press("W").wait(r"trials 900 to 1,138.*\n.*\n│▸partner +60 .* 72% +59–81%")
        terminal.press("Wall\r").wait(r"▸partner +368 .* 17% +13–21%")
        terminal.press("\r").wait("Trials of source partner")
        assert "email" not in terminal.at_rest()
        terminal.press(":14:30\r").wait(r"trial 89\d/1500")
        terminal.press(">").wait("trial 900/1500")
        terminal.press("t").wait(r"547 ✓ 0 .*\n.*900 ✗ 1 +2025-03-03 14:33:38  partner")
        terminal.press("547\r").wait("trial 547/1500")
        terminal.press("}").wait("trial 900/1500")
        terminal.press("}").wait("trial 1139/1500")


def test_within_a_rise_the_rates_are_the_stretch_s_and_the_chosen_value_s():
    with opened("replay", "incident", size=SMALL) as terminal:
        assert "warning" not in terminal.at_rest()
        terminal.press("W").wait("No trial is in any group yet. R plays")
        terminal.press("R").wait("trial 1500/1500")
        terminal.press("}").wait("trial 900/1500")
        terminal.press("W").wait(r"trials 900 to 1,138[\s\S]*▸partner .* 72%")
        terminal.press("\r").wait("Trials of source partner")
        terminal.press("}").wait(r"72% +900–1,138")


def test_without_a_log_nothing_speaks_of_one():
    with opened("karate", size=(120, 60)) as terminal:
        assert "who" not in terminal.at_rest()
        terminal.press("?").wait("Play the trials")
        assert "a log" not in terminal.text


def test_one_can_look_back_while_a_log_is_followed_and_waiting_sends_nothing(folder):
    with (
        (folder / "log.csv").open("w", buffering=1) as log,
        opened("karate", "--trials", "log.csv", "--follow", size=SMALL) as terminal,
    ):
        terminal.wait("following log.csv")
        log.write("time,vertex,source\n9:00,0,web\n9:01,33,app\n")
        terminal.wait("trial 2/2")
        terminal.press("b").wait("trial 1/2")
        log.write("9:02,99,web\n9:03,5,web\n")
        terminal.wait(r"trial 1/3[\s\S]*1 row skipped")
        terminal.press("R").wait("trial 3/3")
        log.write("9:04,6,app\n9:05,7,a")
        terminal.wait("trial 4/4")
        terminal.at_rest()
        assert terminal.receive(0.6) == 0
        assert terminal.press("q").ended() == 0
