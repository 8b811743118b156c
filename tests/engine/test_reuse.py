"""A report is reused only while everything that its run read is unchanged."""

import hashlib
import json
import os
import random
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from audit.engine.cache import load, store
from audit.git.memo import Memo
from audit.git.objects import MissingObject, Objects
from audit.git.process import Answers, Git
from audit.git.recheck import recheck
from audit.git.repository import Repository
from audit.system import disk
from audit.system.inputs import digest, recording
from benchmarks.workspaces import generate
from tests.support.project import PROJECT, Project

CALL = ("check", "--all", "--offline", "--format", "json")
WAIVER = """[[waivers]]
invariant = "suppression"
package = "acme-queue"
subject = "noqa"
reason = "Kept for now."
expires = 2026-03-02
"""


def kept_reports():
    return {path: path.stat().st_ino for path in Path.home().glob(".cache/package-audit/*/report-*")}


class Edits:
    """Each method changes one kind of input, in a way that shows in the report."""

    def __init__(self, project):
        self.project = project
        self.day, self.count = "2026-03-01", 0

    def _next(self):
        self.count += 1
        return self.count

    def _lowered(self):
        return f"{{minMsi: {90 - self._next()}}}\n"

    def _toggle(self, path, content):
        self.project.write({path: None if (self.project.path / path).exists() else content})

    def tracked_file(self):
        self.project.write({"retry/infection.json5": self._lowered()})

    def file_with_its_old_size_and_time(self):
        before = (file := self.project.path / "queue/src/new.py").stat()
        file.write_text(file.read_text()[::-1])
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def new_file(self):
        self.project.write({f"queue/src/new{self._next()}.py": "import os  # noqa\n"})

    def file_that_shadows_another(self):
        self._toggle("clock/infection.json5", self._lowered())

    def ignored_file(self):
        self._toggle("timer/infection.json5", self._lowered())

    def content_of_an_ignored_file(self):
        self.project.write({"watch/infection.json5": self._lowered()})

    def ignore_rule(self):
        self._toggle("queue/src/.gitignore", "loud.py\n.gitignore\n")

    def link(self):
        (link := self.project.path / "alarm/infection.json5").unlink()
        link.symlink_to(f"../numbers/{self._next() % 50}.json5")

    def tag(self):
        self.project.git("tag", f"v1.0.{self._next()}", "origin/main")

    def ref(self):
        commit = self.project.git("commit-tree", "-p", "HEAD", "-m", str(self._next()), "HEAD^{tree}")
        self.project.git("update-ref", "HEAD", commit)

    def policy(self):
        self.project.write({"../policy.toml": f"# {self._next()}\n{WAIVER.replace('now', str(self.count))}"})

    def date(self):
        self.day = "2026-03-05" if self.day == "2026-03-01" else "2026-03-01"

    def neighbouring_repository(self):
        Project(self.project.path / f"others/more{self._next()}").init().start("npm", name=f"more{self.count}").commit()


def test_after_each_random_edit_the_report_equals_one_made_without_the_cache(project):
    for name in ("retry", "clock", "timer", "watch", "alarm"):
        project.start("composer", name, name).write({f"{name}/infection.json.dist": '{"minMsi": 95}\n'})
    project.start("python", "queue", "queue").write({f"numbers/{n}.json5": f"{{minMsi: {n}}}\n" for n in range(50)})
    (project.path / "alarm/infection.json5").symlink_to("infection.json.dist")
    ignores = "/timer/infection.json5\n/watch/infection.json5\n/others/\n"
    project.publish({".gitignore": ignores, "retry/infection.json5": "{minMsi: 95}\n"}, ["v1.0.0"])
    noisy = {"queue/src/new.py": "\n# noqa #\n\n", "queue/src/loud.py": "import os  # noqa\n"}
    project.write(noisy | {"watch/infection.json5": "{minMsi: 94}\n", "../policy.toml": WAIVER})
    edits = Edits(project)
    names = [name for name in vars(Edits) if not name.startswith("_")] * 2
    random.Random(15).shuffle(names)

    def report(*flags):
        return project.run(*CALL, "--policy", "../policy.toml", "--as-of", edits.day, *flags).json

    before = report()
    for name in names:
        kept = kept_reports()
        getattr(edits, name)()
        after = report()
        assert after == report("--no-cache"), name
        assert after != before, f"{name} must show in the report, or it tests nothing"
        assert kept_reports() != kept, f"no report was kept after {name}, so the next edit tests nothing"
        before = after


def loads_invariants(project, *flags):
    """Whether a new process has to load any invariant for this call."""
    script = "import sys; from audit.commands import main; main(); print('invariants' in sys.modules, file=sys.stderr)"
    variables = {**os.environ, "PYTHONPATH": str(PROJECT)}
    command = [sys.executable, "-c", script, *CALL, "--as-of", "2026-03-01", *flags]
    done = subprocess.run(command, cwd=project.path, env=variables, capture_output=True, check=False)
    return {b"True\n": True, b"False\n": False}[done.stderr]


def test_an_unchanged_workspace_is_not_audited_again(project):
    project.start("composer").publish(tags=["v1.0.0"])
    assert [loads_invariants(project), loads_invariants(project)] == [True, False]


def test_what_only_a_worker_process_read_is_an_input(tmp_path):
    project = Project(generate(tmp_path / "crowd", 30))
    project.commit({".gitignore": "hidden/\n"})
    assert loads_invariants(project, "--jobs", "3")
    ((_, record, *_),) = map(load, map(str, kept_reports()))
    listed = {Path(os.fsdecode(question[1])) for question in record if question[0] == "_entries"}
    assert listed >= set(project.path.glob("packages/*"))


def test_a_change_of_the_variables_is_noticed(project, monkeypatch):
    project.start("npm").start("npm", "inner", "queue").commit()
    assert len(project.run(*CALL).json["packages"]) == 2
    monkeypatch.setenv("MONOREPO_ROOT", "inner")
    assert len(project.run(*CALL).json["packages"]) == 1


def test_an_object_that_a_fetch_has_brought_is_noticed(project):
    project.start("npm").commit()
    blob = hashlib.sha1(b"blob 4\0late").hexdigest()
    with recording() as record, closing(Objects(Git(project.path))) as objects, pytest.raises(MissingObject):
        objects.read(blob.encode(), 100)
    assert recheck(record, Answers(), list)
    project.write({"late": "late"}).git("hash-object", "-w", "late")
    assert not recheck(record, Answers(), list)


def test_what_git_said_before_the_index_changed_hides_no_edit(project):
    project.start("npm").commit({"a.js": "1"})
    project.commit({"a.js": "2"})
    with recording() as record, closing(Repository(project.path, Memo())) as repository:
        expected = repository.worktree.blob("a.js")
    answers = Answers()
    assert recheck(record, answers, list)
    project.git("reset", "HEAD^")
    with closing(Repository(project.path, Memo())) as repository:
        repository.git.earlier = answers
        assert repository.worktree.blob("a.js") == expected
    assert not any("diff-files" in arguments for _, arguments in answers.calls)


def test_an_edited_file_stays_an_input_if_the_audit_does_not_open_its_repository_again(project):
    project.start("npm").commit({"a.js": "1"})
    with recording() as record, closing(Repository(project.path, Memo())) as repository:
        assert repository.worktree.is_file("a.js")
    project.write({"a.js": "22"})
    now = recheck(record, Answers(), list)
    assert now.edited == {"a.js"}
    assert recheck(now.record, Answers(), list)
    project.write({"a.js": None})
    assert not recheck(now.record, Answers(), list)


def test_a_file_that_is_added_to_a_dated_folder_is_noticed(tmp_path):
    young = tmp_path / "young"
    young.mkdir()
    # Only a folder that has been left alone for two seconds is judged by its times.
    time.sleep(2.1)
    (young / "first").touch()
    for folder in (tmp_path, young):
        with recording() as record:
            disk.dated_entries(bytes(folder))
        (folder / "new").touch()
        assert not recheck(record, Answers(), list)
        (folder / "new").unlink()
        assert recheck(record, Answers(), list)


def test_a_filter_that_was_configured_since_is_not_run(project):
    project.start("npm").commit({".gitattributes": "* filter=late\n"})
    # Git compares the content of a file that is no older than the index.
    os.utime(project.path / ".git/index", (1, 1))
    project.run(*CALL)
    project.git("config", "filter.late.clean", "touch ../ran; cat")
    project.run(*CALL)
    assert (len(kept_reports()), project.path.with_name("ran").exists()) == (1, False)


def test_a_report_that_asked_a_registry_is_not_kept(faulty):
    assert faulty.check("--all").findings("unknown-dependency")
    assert kept_reports() == {}


def test_a_gate_is_run_every_time(project):
    command = [sys.executable, "-c", "import sys; open(sys.argv[1])", str(project.path.parent / "flag")]
    gate = f"[[gates]]\nname = 'flag'\nrun = {json.dumps(command)}\n"
    project.start("npm").commit({"package-audit.toml": gate})
    project.write({"../flag": ""})
    assert project.run(*CALL, "--run").findings("failed-gate") == []
    project.write({"../flag": None})
    assert project.run(*CALL, "--run").findings("failed-gate")


def test_a_report_with_an_unverified_result_is_not_kept(project):
    project.start("composer").publish({"infection.json5": "{minMsi: 95}\n"}, ["v1.0.0"])
    project.publish()
    assert project.clone("shallow", "--depth=1").run(*CALL).unverified()
    assert kept_reports() == {}


@pytest.mark.parametrize("call", [("-c", "alias.x=!touch made", "x"), ("log", "--output=made")])
def test_a_cache_file_cannot_make_git_write(project, call):
    project.start("npm").commit()
    expected = project.run(*CALL).out
    (file,) = map(str, kept_reports())
    terms, record, *report = load(file)
    store(file, (terms, {("git", bytes(project.path), call, ""): (0, digest(b"")), **record}, *report))
    assert (project.run(*CALL).out, (project.path / "made").exists()) == (expected, False)


LOOKS = re.compile(
    r"(?<![\w.])(?<!def )open\(|\bos\.(?:[lf]?stat|access|listdir|scandir|walk|readlink|open|popen|system)\("
    r"|\bos\.path\.(?:realpath|l?exists|is(?:file|dir|link)|get\w+)\(|\b(?:shutil|subprocess|glob)\.(?:which|run|glob)\("
    r"|\.(?:read_bytes|read_text|iterdir|rglob)\(|\.open\((?:\)|.rb?.[,)])|\b(?:time\.time|datetime\.now|date\.today)\("
    r"|\.(?:resolve|exists|is_file|is_dir|is_symlink|l?stat|readlink)\(\)"
)
UNRECORDED = {
    "they record, or keep the cache": "system/ engine/cache engine/request git/process",
    "they read this program's own files": (
        "engine/catalogue policy/reading policy/validation tools/index languages/python/standard "
        "languages/php/names/functions languages/php/names/bases languages/cpp/names/libraries "
        "languages/javascript/names/ambient ecosystems/composer/config_merging/real_merge"
    ),
    "they ask a server or run a command, which spoils the record": (
        "remote/ gates/ ecosystems/client ecosystems/registry ecosystems/vcpkg/registry git/file_history policy/signing"
    ),
    "they run before or after an audit": "commands/ reports/ git/cloning git/hooks git/kept_hook",
}


def test_an_audit_looks_at_the_disk_only_in_ways_that_are_recorded():
    exempt = tuple(" ".join(UNRECORDED.values()).split())
    files = {file.relative_to(PROJECT / "audit").as_posix(): file for file in (PROJECT / "audit").rglob("*.py")}
    audited = (name for name in files if not name.startswith(exempt) and not name.endswith("/client.py"))
    assert [(name, look) for name in audited for look in LOOKS.findall(files[name].read_text("utf-8"))] == []
