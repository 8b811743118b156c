"""Which directives a change answers for: not those that restate old ones, nor assertions in tests."""

import pytest

RESTATED = [
    ("py", "f(a)  # noqa: ARG002, T201", "f(a)  # ruff:ignore[print, unused-method-argument]"),
    ("py", "f('b')  # noqa", '# ruff: ignore[print, assert]\nf("b")'),
    ("py", "f(c)  # type: ignore", "f(c)  # type: ignore[arg-type]  # pyright: ignore[reportCallIssue]"),
    ("py", "f(d)  # type: ignore[call-arg]", "f(d)  # ty: ignore[invalid-argument-type]"),
    ("py", "f(e, g)  # noqa: E501, F821", "f(  # noqa: E501\n    e, g  # noqa: F821\n)"),
    ("py", "f(h)  # pylint: disable=W0212", "# pylint: disable-next=protected-access\nf(h)"),
    ("py", "# ruff: noqa: S101\nassert i\nassert j", "assert i  # noqa: S101\nassert j  # noqa: S101"),
    (
        "py",
        "import p  # noqa: PLC0415\nfrom q import r  # noqa: PLC0415",
        "import p  # ruff: ignore[late-import]\nfrom q import (  # ruff: ignore[late-import]\n    r,\n)",
    ),
    ("ts", "// @ts-ignore\nf(k);", "// @ts-expect-error\nf(k)"),
    ("ts", "f(l) // eslint-disable-line a, b", "// eslint-disable-next-line a\nf(l)"),
    ("ts", "/* eslint-disable c */\nf(m)\nf(n)", "f(m) // eslint-disable-line c\nf(n) // eslint-disable-line c"),
    ("php", "<?php\nf($o); // @phpstan-ignore-line", "<?php\n// @phpstan-ignore argument.type\nf($o);"),
]
WIDENED = [
    ("py", "g(a)  # noqa: T201", "g(a)  # ruff: ignore[print, exec-builtin]"),
    ("py", "g(b)  # noqa: T202", "exec(b)  # ruff: ignore[exec-builtin]"),
    ("py", "g(c)  # noqa: T203", "g(c)  # noqa: S102"),
    ("py", "g(d)  # noqa: T204", "# ruff: noqa: T204\ng(d)"),
    ("py", "g(e)  # noqa: T205", "g(e)  # type: ignore[misc]"),
    ("py", "g(f)  # pylint: disable=W0611", "g(f)  # pylint: disable=all"),
    ("py", "g(h)  # nosec\ng(i)", "g(h)\ng(i)  # nosec B101"),
    ("py", "# ruff: noqa: S103\ng(j)", "g(j)  # noqa: S104"),
    ("ts", "// eslint-disable-next-line d\ng(k)", "/* eslint-disable d */\ng(k)"),
    (
        "ts",
        "/* eslint-disable e */\ng(l)\n/* eslint-enable e */",
        "g(l) // eslint-disable-line e\ng(m) // eslint-disable-line e",
    ),
    ("ts", "// @ts-expect-error\ng(n)", "// @ts-nocheck\ng(n)"),
]
EXPECT = "// @ts-expect-error\n"


def _due(project):
    run = project.check("--changed", "--offline", "--only", "suppression")
    return {one["path"]: one["level"] for one in run.result("suppression")["findings"] if one["level"] != "debt"}


def _edited(project, edits):
    files = {f"src/m{number}.{ending}": texts for number, (ending, *texts) in enumerate(edits)}
    project.start("python").publish({path: f"{old}\n" for path, (old, _) in files.items()})
    project.write({path: f"{new}\n" for path, (_, new) in files.items()})
    return files


def test_a_directive_that_is_respelled_split_or_narrowed_is_not_new(project):
    _edited(project, RESTATED)
    assert _due(project) == {}


def test_a_directive_that_silences_more_or_something_else_is_new(project):
    files = _edited(project, WIDENED)
    assert _due(project) == dict.fromkeys(files, "error")


def test_an_expected_error_cannot_become_an_ignored_one(project):
    files = _edited(project, [("ts", f"{EXPECT}f(1)", "// @ts-ignore\nf(1)")])
    assert _due(project) == dict.fromkeys(files, "error")


def test_an_expected_error_in_a_test_is_judged_by_the_code_around_it(project):
    old = dict.fromkeys(("test/old.test.ts", "test/old.test-d.ts", "test/again.test.ts"), "f(1)\n")
    project.start("npm").publish(old)
    assertions = {
        "test/never.test.ts": f"if (false) {{\n  f({{\n    {EXPECT}    a: 1,\n  }})\n}}\n",
        "test/throws.test.ts": f"expect(() => {{\n  {EXPECT}  f(1)\n}}).toThrow()\n",
        "test/line.test.ts": f"{EXPECT}expect(() => f(1)).toThrowError('no')\n",
        "test/type.spec.ts": f"{EXPECT}f(1)\n",
    }
    due = {
        "test/plain.test.ts": (f"{EXPECT}expect(f(1)).toBe(2)\n", "review"),
        "test/else.test.ts": (f"if (false) {{}} else {{\n  {EXPECT}  f(1)\n}}\n", "review"),
        "test/again.test.ts": (f"f(1)\n{EXPECT}f(1)\n", "review"),
        "test/old.test-d.ts": (f"{EXPECT}f(1)\n", "review"),
        "test/old.test.ts": (f"{EXPECT}f(1)\n", "error"),
        "test/ignore.test.ts": ("if (false) {\n  // @ts-ignore\n  f(1)\n}\n", "error"),
        "src/shipped.ts": (f"if (false) {{\n  {EXPECT}  f(1)\n}}\n", "error"),
    }
    project.write(assertions | {path: text for path, (text, _) in due.items()})
    assert _due(project) == {path: level for path, (_, level) in due.items()}


@pytest.mark.parametrize(("rule", "level"), [("import-x/first", "debt"), ("import-x/order", "error")])
def test_a_rule_may_move_to_another_plugin(project, rule, level):
    line = "import a from 'a'; // eslint-disable-line %s\n"
    policy = {"package-audit.toml": '[invariants.suppression]\nenforce = "new"\n'}
    project.start("npm").publish(policy | {"src/a.js": line % "import/first"})
    run = project.write({"src/a.js": line % rule}).check("--all", "--offline", "--only", "suppression")
    assert [finding["level"] for finding in run.result("suppression")["findings"]] == [level]
