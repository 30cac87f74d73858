"""Damages each file of a database in turn, and reads everything.

Each read must give the right answer, or an error that names the file and the way out.
"""

import collections
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from damage_support import (
    DAMAGES,
    TABLES,
    VALUES_OF_N,
    Refusal,
    delete,
    files_of,
    read_everything,
    replace,
)
from program_support import Server

ADVICE = re.compile("restore|deploy it again", re.IGNORECASE)
CHECK_FOUND_DAMAGE = 3
# Without one of these a database is as it was before they were made, so nothing can tell.
OPTIONAL = ("users.json", "saved-queries")


def may_fail(file, data):
    """The tables whose reads may fail, with "server" if the database may refuse to open."""
    owners = {table for table in TABLES if f"<{table}>".encode() in data}
    if file.parts[0] == "segments":
        return owners - {"orders", "archive"}  # Those two are mirrors.
    if file.suffix == ".sst" and owners == {"archive"}:
        return owners
    if re.fullmatch(r"LOCK|IDENTITY|WATERMARK|OPTIONS-\d+", file.name):
        return set()
    return {
        "store": {"server", *TABLES},
        "tablespaces": {"site"},
        "users.json": {"server", "users"},
        "saved-queries": {"saved"},
    }[file.parts[0]]


def judge(reads, answers, allowed, place):
    """Returns whether any read was refused."""
    refused = {key: read for key, read in reads.items() if isinstance(read, Refusal)}
    for key, read in reads.items():
        if key in refused:
            assert key[0] in allowed, f"{key} needs nothing that is damaged: {read}"
            # RocksDB names no file in a few of its errors, and a check then finds it.
            named = str(place) in read.message or "`colonnade check` tells" in read.message
            assert named, f"{key} does not say where: {read}"
            assert ADVICE.search(read.message), f"{key} does not say what to do: {read}"
        else:
            assert read == answers[key], f"{key} is wrong"
    return bool(refused)


def attempt(sample, state, file, damage, rng, folder):
    """Returns "refused", "partly read" or "read"."""
    sound = (sample.folders[state] / file).read_bytes()
    damaged = damage(sound, rng)
    allowed = may_fail(file, sound)

    def damaged_copy():
        colonnade = sample.copy(state, folder / "db")
        replace(colonnade.db / file, damaged)
        return colonnade

    colonnade = damaged_copy()
    (folder / "server.log").unlink(missing_ok=True)
    place = colonnade.db / (file.parts[0] if "server" in allowed else file)
    try:
        server = Server(colonnade, [])
    except pytest.fail.Exception as failure:
        status, message = str(failure).split("\n", 1)
        assert status.endswith("status 1:"), failure
        judge({("server", "start"): Refusal(message)}, {}, allowed, place)
        outcome = "refused"
    else:
        try:
            reads = read_everything(server)
        finally:
            server.stop()
        outcome = "partly read" if judge(reads, sample.answers, allowed, place) else "read"

    # Only what is derived, or replaced by a compaction, may be gone.
    for other in set(files_of(sample.folders[state])) - {*files_of(colonnade.db), file}:
        if other.parts[0] == "store":
            assert outcome != "refused" or "users" in allowed or file.suffix == ".sst", other
        else:
            assert not may_fail(other, (sample.folders[state] / other).read_bytes()), other

    if outcome != "read":
        done = damaged_copy().run("check", check=False)
        assert done.returncode == CHECK_FOUND_DAMAGE, done.stdout + done.stderr
    return outcome


def test_the_sound_database_gives_the_right_answers(sample, tmp_path):
    assert not [read for read in sample.answers.values() if isinstance(read, Refusal) or not read]
    for name, values in VALUES_OF_N.items():
        [(count, total, _)] = sample.answers[name.split(".")[0], "kernels"]
        assert (int(count), int(total)) == (len(values), sum(values)), name
    for state, folder in sample.folders.items():
        files = files_of(folder)
        failures = [may_fail(file, (folder / file).read_bytes()) for file in files]
        for alone in ("archive", "ledger", "visits", "site", "saved"):
            assert {alone} in failures, f"{alone} has no file of its own"
        assert sample.copy(state, tmp_path / "db").run("check").returncode == 0


@pytest.mark.parametrize("state", ["closed", "killed"])
def test_each_file_in_turn(sample, state, tmp_path, seed, long_run):
    rng = random.Random(f"{seed} {state}")
    trials = []
    for file in files_of(sample.folders[state]):
        damages = [
            damage for damage in DAMAGES if damage != delete or file.parts[0] not in OPTIONAL
        ]
        if (sample.folders[state] / file).stat().st_size == 0:
            damages = [delete]
        elif long_run:
            damages += rng.choices(DAMAGES[:5], k=60)
        else:
            damages = [rng.choice(damages)]
        trials += [(file, damage, rng.random()) for damage in damages]

    def run_share(share):
        folder = tmp_path / str(share)
        folder.mkdir()
        outcomes = collections.Counter()
        for file, damage, trial_seed in trials[share::2]:
            try:
                outcomes[
                    attempt(sample, state, file, damage, random.Random(trial_seed), folder)
                ] += 1
            except Exception as error:
                error.add_note(f"After {damage.__name__} of {file}, with seed {seed}")
                raise
        return outcomes

    with ThreadPoolExecutor() as pool:
        outcomes = sum(pool.map(run_share, range(2)), collections.Counter())
    print(f"{state}: {dict(outcomes)}")
    assert set(outcomes) == {"refused", "partly read", "read"}


@pytest.mark.parametrize(
    ("read", "complaint"),
    [
        ([["2"]], "is wrong"),
        (Refusal("It is damaged. Restore it"), "does not say where"),
        (Refusal("db/file is damaged"), "does not say what to do"),
    ],
)
def test_the_judge_can_fail(read, complaint):
    with pytest.raises(AssertionError, match=complaint):
        judge({("t", "scan"): read}, {("t", "scan"): [["1"]]}, {"t"}, "db/file")
    with pytest.raises(AssertionError, match="needs nothing"):
        judge({("u", "scan"): Refusal("db/file: restore")}, {}, {"t"}, "db/file")


def test_a_segment_cut_after_its_index_is_not_taken_for_the_index(sample, tmp_path):
    """An index is a segment within a segment, and ends with the same trailer."""
    folder = sample.folders["closed"]
    segments = [file for file in files_of(folder) if file.suffix == ".segment"]
    [file] = (file for file in segments if (folder / file).read_bytes().count(b"CSEG") == 2)

    def cut(data, _rng):
        return data[: data.index(b"CSEG") + 4]

    assert attempt(sample, "closed", file, cut, None, tmp_path) == "partly read"
