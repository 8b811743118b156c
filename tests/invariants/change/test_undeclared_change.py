import pytest

AUDIT = ("--offline", "--only", "undeclared-change")
VALUES = {
    "src/a.php": "<?php define('LIMIT', @); class Pool { const MAX_TRIES = @; private $size = @;\n"
    "function open($wait = @) { $local = @; } }\n",
    "src/b.py": "LIMIT = @\nclass Pool:\n    size: int = @\n    def open(self, wait: int = @):\n        local = @\n",
    "src/c.ts": "export const limit = @; enum Mode { Fast = @ } class Pool { size = @;\n"
    "open(wait = @, { depth = @ }) { const local = @; } }\n",
    "src/d.hpp": "#define LIMIT @\nconstexpr int kMaxTries = @; enum Mode { Fast = @ };\n"
    "struct Pool { int size = @; void open(int wait = @); int run() { int local = @; } };\n",
    "tests/e.py": "LIMIT = @\n",
}


@pytest.fixture
def audit(project, tmp_path):
    def run(description):
        (tmp_path / "text").write_text(description)
        return [line.split(" ", 1)[1] for line in project.check(*AUDIT, "--description", tmp_path / "text").findings()]

    return run


def filled(value):
    return {path: text.replace("@", value) for path, text in VALUES.items()}


def test_values_must_be_mentioned_by_name_or_content(project, audit):
    project.start("npm").publish(filled("16"))
    project.write(filled("250"))
    assert [line.split()[1] for line in audit("Tidy up\n<!-- limit -->\n- [ ] size")] == [
        *("LIMIT", "Pool.MAX_TRIES", "Pool.size", "Pool.open.wait"),
        *("LIMIT", "Pool.size", "Pool.open.wait"),
        *("Mode.Fast", "Pool.size", "limit", "Pool.open.depth", "Pool.open.wait"),
        *("LIMIT", "Mode.Fast", "kMaxTries", "Pool.open.wait", "Pool.size"),
    ]
    assert audit("Raise the limits, max tries and sizes; fast mode may wait") == ["src/c.ts:2 Pool.open.depth"]
    assert audit("Use 250 throughout") == []
    assert project.check("--offline").result("undeclared-change")["status"] == "skipped"


def test_two_successive_words_mention_a_long_name(project, audit):
    project.start("npm").publish({"src/a.py": "STOP_REASON_PROTO_MAP = 1\nVERSION_ID = 70105\n"})
    project.write({"src/a.py": "STOP_REASON_PROTO_MAP = 2\nVERSION_ID = 70106\n"})
    assert (audit("Version 7.1.6: stop_reason"), audit("New version, one reason")) == (
        [],
        ["src/a.py:1 STOP_REASON_PROTO_MAP"],
    )


def test_a_word_with_its_number_is_one_word(project, audit):
    project.start("npm").publish({"src/a.py": "UTF8_ERROR = 1\n"})
    project.write({"src/a.py": "UTF8_ERROR = 2\n"})
    assert audit("Replace the utf8 library") == ["src/a.py:1 UTF8_ERROR"]


def test_the_same_value_in_other_words_is_no_change(project, audit):
    project.start("npm").publish(filled("16") | {"src/f.py": "A = ['x', 1000]\ndef f(a=3, b=4): ...\n"})
    python = 'TRIES = 3\nA = [\n    "x",  # first\n    1_000,\n]\ndef f(a=TRIES, b=other.FOUR): ...\n'
    project.write(filled("(0x10)") | {"src/f.py": python})
    assert audit("Tidy up") == []


def test_a_renaming_changes_no_value_and_another_member_does(project, audit):
    uses = "export const wrap = { a }; const SIZE = %s * 2; function f(m = Mode.%s, n = Mode.%s, o = { %s: 0 }) {}\n"
    modes = "export enum Mode { %s, Low, High }\n"
    project.start("npm").publish({"src/a.ts": uses % ("w", "Old", "Low", "x"), "src/b.ts": modes % "Old"})
    now = (uses % ("width", "New", "High", "y")).replace("{ a }", "{ a, b }")
    project.write({"src/a.ts": now, "src/b.ts": modes % "New"})
    assert audit("Tidy up") == ["src/a.ts:1 f.n"]


def test_comments_and_layout_do_not_change_a_package(project, audit):
    project.start("npm", "retry").start("python", "queue", "queue")
    project.publish({"queue/src/a.py": "def f():\n    'Old.'\n    go('a', 1)\n"})
    project.write({"queue/src/a.py": 'def f():\n    "New."\n    go(  # why\n        "a", 1,\n    )\n'})
    assert audit("Retry sooner") == []


def test_a_package_must_be_mentioned_unless_it_is_the_only_one(project, audit):
    project.start("npm", "retry").start("npm", "queue", "job-queue").publish()
    project.write(
        {"queue/src/DeadLetters.js": "dropOldest();\n", "retry/src/a.test.js": "go();\n", "retry/README.md": "Hi\n"}
    )
    queue = ["queue/src/DeadLetters.js @acme/job-queue"]
    assert (audit("Fix a crash"), audit("fix(retry): a crash")) == ([], queue)
    assert audit("Fix a crash\n\nIt came on a retry.") == []
    assert audit("Fix a typo in the README") == audit("docs: explain more") == queue
    project.write({"retry/src/index.js": "go();\n"})
    assert audit("Retry sooner") == queue
    for description in (
        "[Retry][JobQueue] Fix",
        "Retry dead letters",
        "Reformat all packages",
        "Retry a job",
        "Retry dropOldest",
        "Retry, then drop oldest",
        "Retry letters that are dead",
    ):
        assert audit(description) == []


def test_a_scope_may_join_the_words_of_a_name_or_give_its_last_one(project, audit):
    for name in ("event-bus", "acme-openai", "acme-core", "http-core"):
        project.start("npm", name, name)
    project.publish()
    project.write({f"{name}/src/index.js": "go();\n" for name in ("event-bus", "acme-openai", "http-core")})
    assert audit("fix(eventbus, openai, core): a crash") == ["http-core/src/index.js @acme/http-core"]
    assert audit("fix(eventbus, http): a crash in OpenAI") == ["acme-openai/src/index.js @acme/acme-openai"]


def test_what_a_formatter_does_is_no_change_and_what_follows_a_cast_is(project, audit):
    old = "import b from 'b';\nimport { y, x } from 'a';\ntype T = A | B;\nf(a as T);\ng({ 'k': `${h(1)}` }, 2);\n"
    new = 'import { x, y } from "a";\nimport b from "b";\ntype T =\n  | A\n  | B;\n'
    new += "f(\n  a as T,\n);\ng({ k: `${h(\n1,\n)}` }, 2);\n"
    project.start("npm", "retry").start("npm", "queue", "queue").publish({"queue/src/a.ts": old})
    project.write({"queue/src/a.ts": new})
    assert audit("Retry sooner") == []
    project.write({"queue/src/a.ts": old.replace("g(", "stop(")})
    assert audit("Retry sooner") == ["queue/src/a.ts @acme/queue"]


def test_a_sweep_needs_no_names_and_many_unnamed_packages_share_a_finding(project, audit):
    folders = ["mail/core", "mail/relay", "queue", "retry", "store"]
    for folder in folders:
        project.start("npm", folder, folder.rpartition("/")[2])
    project.publish()
    project.write({f"{folder}/src/index.js": "flush();\n" for folder in folders})
    for sweep in ("chore(lint): new rules", "Update prettier to v3", "Various CS fixes", "Call `flush()` early"):
        assert audit(sweep) == []
    assert audit("Accept another date format") == audit("docs: reformat the guide") == ["packages"] * 5
    assert [line.split()[1] for line in audit("[Mail] Send early")] == ["@acme/queue", "@acme/retry", "@acme/store"]
    report = project.run("check", *AUDIT, "--description", project.path / "retry/package.json").out
    assert report.count("the source of 4 packages changed, and the description names none of them") == 1


def test_a_value_is_mentioned_by_its_amount_or_the_word_that_is_new_in_it(project, audit):
    project.start("npm").publish({"src/a.py": "MOST = 2048\nEND = '11/2025'\n"})
    project.write({"src/a.py": "MOST = 8192\nEND = '02/2029'\n"})
    assert audit("Keep 8kB until Feb 2029") == []
    assert audit("Keep 4kB until Feb 2030") == ["src/a.py:1 MOST", "src/a.py:2 END"]


def test_lint_fixes_in_passing_account_for_types_only(project, audit):
    code = "import %s{ A } from 'a';\nrun((error%s) => stop(%s));\n"
    project.start("npm", "retry").start("npm", "queue", "queue").publish({"queue/src/a.ts": code % ("", "", 1)})
    found = ["queue/src/a.ts @acme/queue"]
    project.write({"queue/src/a.ts": code % ("type ", ": unknown", 1)})
    assert (audit("Retry sooner\n\n* fix lint"), audit("Retry sooner")) == ([], found)
    project.write({"queue/src/a.ts": code % ("type ", ": unknown", 2)})
    assert audit("Retry sooner\n\n* fix lint") == found
