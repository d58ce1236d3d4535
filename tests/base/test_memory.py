import pytest

from tui_olg.base import memory, threads

pytestmark = pytest.mark.skipif(not memory.MEMBERSHIP.exists(), reason="cgroups are Linux's")
GB = 10**9
NO_LIMIT = 9223372036854771712


@pytest.fixture
def room(folder, monkeypatch):
    """The room in these made-up cgroups, for a process that holds 1 GB."""

    def room(membership, files):
        for name, content in {"cgroup": membership, **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f"{content}\n")
        monkeypatch.setattr(memory, "CGROUPS", folder)
        monkeypatch.setattr(memory, "MEMBERSHIP", folder / "cgroup")
        return min(memory._room_in_cgroups(own_use=GB), default=None)

    return room


def test_slurm_limits_the_job_and_runs_it_further_down(room):
    files = {"slurm/job_7/memory.max": 8 * GB, "slurm/job_7/step_0/task_0/memory.max": "max"}
    assert room("0::/slurm/job_7/step_0/task_0", files) == 7 * GB


def test_other_processes_count_and_cached_files_do_not(room):
    files = {
        "job/memory.max": 8 * GB,
        "job/memory.current": 7 * GB,
        "job/memory.stat": f"anon {3 * GB}\nactive_file {GB}\ninactive_file {3 * GB}",
    }
    assert room("0::/job", files) == 5 * GB


def test_version_1(room):
    files = {
        "memory/memory.limit_in_bytes": NO_LIMIT,
        "memory/slurm/job_7/memory.limit_in_bytes": 4 * GB,
        "memory/slurm/job_7/memory.usage_in_bytes": 3 * GB,
        "memory/slurm/job_7/memory.stat": f"total_inactive_file {GB}",
        "memory/slurm/job_7/step_0/memory.limit_in_bytes": NO_LIMIT,
    }
    assert room("5:cpu,cpuacct:/\n4:memory:/slurm/job_7/step_0\n0::/", files) == 2 * GB


def test_a_container_sees_its_own_group_at_the_root(room):
    assert room("4:memory:/docker/ab12", {"memory/memory.limit_in_bytes": 3 * GB}) == 2 * GB


def test_the_guard_heeds_the_group(room):
    assert room("0::/job", {"job/memory.max": "max"}) is None
    assert memory.fits(2 * memory.ALWAYS_FITS)
    room("0::/job", {"job/memory.max": 1000})
    assert not memory.fits(2 * memory.ALWAYS_FITS)


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/job/step", {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("0::/job", {"job/cpu.max": "9000000 100000"}, 64),
        ("5:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": 50000, "cpu/cpu.cfs_period_us": 100000}, 1),
        ("5:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_the_cores_are_those_of_the_affinity_and_the_quota(
    room, monkeypatch, membership, files, cores
):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    room(membership, files)
    assert threads.cores() == cores
