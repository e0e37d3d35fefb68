"""The order in which desks are given out, and how many a machine holds."""

import pytest

from humanbase.coordination.limits import Machine
from humanbase.serve.desks import EXPECTED_SECONDS, Claim, Desks
from tests.support.participants import Stopwatch

NEW, MID_RUN = Claim(), Claim(first=True)


def test_people_wait_in_order_behind_those_in_mid_run_and_a_form_takes_no_desk():
    desks = Desks(1, opening_at_once=9)
    here = {"reader": None, "a": NEW, "b": NEW, "c": NEW}
    desks.share_out(here)
    assert (desks.seated, desks.waiting) == ({"a"}, ["b", "c"])
    desks.share_out(here := here | {"reader": NEW, "back": MID_RUN})
    assert (desks.seated, desks.waiting) == ({"a"}, ["back", "b", "c", "reader"])
    desks.share_out(here | {"a": None, "back": None, "b": None})
    assert (desks.seated, desks.waiting) == ({"c"}, ["reader"])
    desks.share_out(here)
    assert desks.waiting == ["back", "a", "b", "reader"]


def test_a_higher_limit_moves_the_queue_and_a_lower_one_takes_no_desk_away():
    desks, here = Desks(1, opening_at_once=9), dict.fromkeys("abcd", NEW)
    for limit, seated in ((1, "a"), (3, "abc"), (1, "abc")):
        desks.limit = limit
        desks.share_out(here)
        assert desks.seated == set(seated)


def test_after_a_restart_desks_and_turns_are_kept_for_a_while():
    clock = Stopwatch()
    desks = Desks(2, 9, seated=["player", "gone"], waiting=["first", "second"], monotonic=clock)
    here = {"newcomer": NEW, "second": NEW}
    desks.share_out(here)
    assert (desks.seated, desks.waiting) == (set(), ["second", "newcomer"])
    desks.share_out(here := here | {"first": NEW, "player": NEW})
    assert (desks.seated, desks.waiting) == ({"player"}, ["first", "second", "newcomer"])
    clock.now += EXPECTED_SECONDS + 1
    desks.share_out(here)
    assert desks.seated == {"player", "first"}


def test_those_who_need_a_browser_leave_desks_for_the_others():
    desks, here = Desks(3, opening_at_once=9), dict.fromkeys("abc", Claim(has_pane=True))
    desks.pane_limit = 1
    desks.share_out(here | dict.fromkeys("xyz", NEW))
    assert (desks.seated, desks.waiting_for_pane, desks.waiting) == ({"a", "x", "y"}, ["b", "c"], ["z"])


def test_only_a_few_desks_open_together():
    desks, here = Desks(9, opening_at_once=2), dict.fromkeys("abcde", Claim(opening=True))
    desks.share_out(here)
    desks.share_out(here)
    assert (desks.seated, desks.is_full) == ({"a", "b"}, False)
    desks.share_out(here | {"a": NEW})
    assert desks.seated == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("gigabytes", "cores", "desks", "browsers", "desks_beside"),
    [(0.2, 1, 2, 1, 1), (3.5, 2, 35, 3, 15), (23, 2, 120, 6, 120), (23, 16, 230, 23, 80)],
)
def test_the_limits_follow_memory_and_cores(gigabytes, cores, desks, browsers, desks_beside):
    machine = Machine(int(gigabytes * 1e9), cores)
    assert (machine.desks(0), machine.browsers, machine.desks(browsers)) == (desks, browsers, desks_beside)


STAT = "anon 5\n{0}active_file 1000\n{0}inactive_file 2000\n"
VERSION_2 = {
    "study.slice/memory.max": "90000",
    "study.slice/memory.current": "50000",
    "study.slice/memory.stat": STAT.format(""),
    "study.slice/cpu.max": "50000 100000",
    "study.slice/serve/memory.max": "max",
    "study.slice/serve/memory.current": "40000",
    "study.slice/serve/memory.stat": STAT.format(""),
    "study.slice/serve/cpu.max": "max 100000",
}
VERSION_1 = {
    "memory/memory.limit_in_bytes": "90000",
    "memory/memory.usage_in_bytes": "50000",
    "memory/memory.stat": STAT.format("total_"),
    "cpu/cpu.cfs_quota_us": "100000",
    "cpu/cpu.cfs_period_us": "100000",
    "cpu/docker/cpu.cfs_quota_us": "-1",
    "cpu/docker/cpu.cfs_period_us": "100000",
}


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/study.slice/serve", VERSION_2),
        ("4:memory:/docker/a1\n2:cpu,cpuacct:/docker/a1\n0::/", VERSION_1),
    ],
)
def test_a_containers_caps_are_the_machine(tmp_path, groups, files):
    assert Machine.now(tmp_path).free_bytes > 10**6
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": groups}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n" * (not text.endswith("\n")), encoding="utf-8")
    assert Machine.now(tmp_path) == Machine(free_bytes=43000, cores=1)
