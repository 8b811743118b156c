"""Every edit to what a checker is told is an error, a review, or known to be harmless."""

import json
import random
import re
from string import ascii_lowercase

import pytest

from audit.tools.catalogue import tools_where
from audit.tools.index import ANY_ECOSYSTEM
from audit.tools.terms import is_named

FILES = {
    "python": {
        "src/acme_retry/old.py": "AGE = 1\n",
        "tests/unit/test_a.py": "def test_fast():\n    assert 1\n\n\ndef test_hard():\n    assert 2\n",
        "tests/slow/test_b.py": "class TestB:\n    def test_b(self):\n        assert 3\n",
    },
    "composer": {"tests/Unit/ATest.php": "<?php\nclass ATest {}\n", "tests/Slow/BTest.php": "<?php\nclass BTest {}\n"},
    "npm": {"src/old.ts": "export const a = 1;\n", "test/a.test.js": "it('a');\n", "test/slow/b.test.js": "it('b');\n"},
}


def verdicts(project):
    """An error's subject starts with `!`, and a review's with `?`."""
    run = project.check("--all", "--offline", "--only", "weakened-gate,lowered-threshold,changed-gate")
    found = (finding.split(" ", 2) for finding in run.findings())
    return sorted(("?" if invariant == "changed-gate" else "!") + subject for invariant, _, subject in found)


def make(*commands):
    return {"Makefile": "check:\n" + "".join(f"\t{command}\n" for command in commands)}


def run(ecosystem, before, after, *expected, files=None):
    return pytest.param(ecosystem, make(before) | (files or {}), make(*after.split("\n")), expected, id=after)


def edit(ecosystem, path, before, after, *expected, files=None):
    old = (files or {}) | ({path: before} if before else {})
    return pytest.param(ecosystem, old, {path: after}, expected, id=f"{path} {' '.join(expected)}")


def phpunit(suites, attributes=""):
    return f"<phpunit {attributes}><testsuites>{suites}</testsuites></phpunit>"


def suite(name, folder, more=""):
    return f'<testsuite name="{name}"><directory>{folder}</directory>{more}</testsuite>'


def eslint(rules, more=""):
    return f"export default [{more}{{rules: {{{rules}}}}}];"


def target(value):
    return f"coverage:\n  status:\n    project:\n      default:\n        target: {value}\n"


PYTEST, ALL = make("pytest"), suite("all", "tests")
JEST, VITEST = "module.exports = {{{}}};".format, "export default defineConfig({{test: {{{}}}}});".format
FIXER = "<?php return (new Config())->setRules([{}]);".format
MANIFEST = {"name": "acme/retry"}
EDITS = [
    run("python", "pytest", "pytest --ignore tests/slow", "!pytest:ignore=tests/slow"),
    run("python", "pytest", "pytest -k 'not (hard or absent)'", "!pytest:-k=not (hard or absent)"),
    run(
        "python",
        "pytest",
        "pytest --deselect=tests/slow/test_b.py::TestB",
        "!pytest:deselect=tests/slow/test_b.py::TestB",
    ),
    run("python", "pytest tests", "pytest -q tests/unit", "!pytest:operands=tests/unit"),
    run("python", "pytest", "coverage run -m pytest --ignore-glob=*_b.py", "!pytest:ignore-glob=*_b.py"),
    run("python", "pytest", "pytest tests/unit\npytest --ignore tests/unit"),
    run("python", "pytest", "pytest -m slow\npytest -m 'not slow'"),
    run("python", "pytest", "pytest -xvv -ra -n4 --tb short --junitxml out/a.xml -W error tests"),
    run("python", "pytest", "pytest -m 'not slow'", "?pytest:-m"),
    run("python", "pytest", "PYTEST_PLUGINS=a PYTEST_COLOR=b pytest", "?pytest:$PYTEST_PLUGINS"),
    run("python", "pytest", "PYTEST_ADDOPTS='--reruns 3' pytest", "?pytest:reruns"),
    run("python", "mypy --strict src", "mypy --strict --allow-untyped-def src", "!disallow_untyped_defs=false"),
    run("python", "mypy src", "mypy --ignore-missing-imports src", "?mypy:ignore-missing-imports"),
    run("python", "coverage report --fail-under=90", "coverage report -m --fail=50", "!fail_under=50"),
    run("python", "pip-audit", "pip-audit --ignore-vuln PYSEC-1", "!pip-audit:ignore-vuln=PYSEC-1"),
    run("python", "black --check src tests", "black --check tests", "?black:operands"),
    run("python", "black --check src", "black --check --diff ."),
    run("python", "black --check src", "black --diff src", "?black:run"),
    run("python", "black --check tests/unit tests/slow", "black --check tests/*"),
    run("npm", "npm audit --audit-level=high", "npm audit --audit-level=low"),
    run("npm", "npm audit --audit-level=high", "npm audit --audit-level=critical", "?npm:audit-level"),
    edit("composer", ".php-cs-fixer.php", FIXER("'a' => true"), FIXER("'b' => true, 'a' => true")),
    edit("composer", ".php-cs-fixer.php", FIXER("'a' => true"), FIXER("'b' => true"), "?php-cs-fixer:rules.a"),
    edit(
        "python", "pytest.ini", "", "[pytest]\ntestpaths = tests/unit\n", "!pytest:testpaths=tests/unit", files=PYTEST
    ),
    edit(
        "python", "pytest.ini", "[pytest]\n", "[pytest]\nnorecursedirs = .git slow\n", "!pytest:norecursedirs=.git slow"
    ),
    edit("python", "pytest.ini", "[pytest]\n", "[pytest]\ntestpaths = tests\nmarkers = a\nxfail_strict = true\n"),
    edit("python", "pytest.ini", "[pytest]\nfilterwarnings = error\n", "[pytest]\n", "?pytest:filterwarnings"),
    edit("python", "conftest.py", "", "collect_ignore = ['tests/slow']\n", "?pytest:code"),
    edit(
        "python", "conftest.py", "", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n", "?pytest:code"
    ),
    edit("python", "conftest.py", "", "@pytest.fixture(autouse=True)\ndef a():\n    pytest.skip()\n", "?pytest:code"),
    edit("python", "conftest.py", "", "import pytest\nA = 1\n@pytest.fixture\ndef a():\n    return 1\n"),
    edit(
        "python", "conftest.py", "def pytest_a(b):\n  c('d')\n", 'def pytest_a(b: B) -> None:\n    # e\n    c("d",)\n'
    ),
    edit("python", "src/ruff.toml", "", '[lint]\nignore = ["F"]\n', "?ruff:ignore", files={"ruff.toml": "\n"}),
    edit("python", "ruff.toml", "\n", '[lint]\nselect = ["I"]\n', "!ruff:select[E4]=none"),
    edit("python", "ruff.toml", "line-length = 80\n", "line-length = 300\n", "?ruff:line-length"),
    edit("python", "ruff.toml", "", 'line-length = 300\n[lint]\nignore = ["F"]\n'),
    edit("python", "codecov.yml", target("90%"), target(70), "!codecov:coverage.status.project.default.target=70"),
    edit("python", "codecov.yml", target("90%"), target("auto"), "?codecov:coverage.status.project.default.target"),
    edit("python", "codecov.yml", target("90%"), target(95) + "comment: false\n"),
    edit(
        "composer",
        "phpunit.xml",
        phpunit(ALL),
        phpunit(suite("all", "tests", "<exclude>tests/Slow</exclude>")),
        "!phpunit:testsuites.testsuite.exclude[all]=tests/Slow",
    ),
    edit("composer", "phpunit.xml", phpunit(ALL), phpunit(suite("a", "tests/Unit") + suite("b", "./tests/Slow"))),
    edit("composer", "phpunit.xml", phpunit(ALL, 'failOnRisky="true"'), phpunit(ALL), "?phpunit:failOnRisky"),
    edit("composer", "phpunit.xml", phpunit(ALL), phpunit(ALL, 'failOnRisky="true" colors="true"')),
    run("composer", "phpunit", "phpunit --exclude-group slow", "?phpunit:exclude-group"),
    edit(
        "composer",
        "tests/bootstrap.php",
        "<?php\nrequire 'a.php';\n",
        "<?php\nrequire 'a.php';\nerror_reporting(0);\n",
        "?phpunit:code",
        files={"phpunit.xml": phpunit(ALL, 'bootstrap="tests/bootstrap.php"')},
    ),
    edit("composer", "tests/Pest.php", "<?php\n", "<?php\nbeforeEach()->skip();\n", "?phpunit:code"),
    edit(
        "composer",
        "phpstan.neon",
        "parameters:\n\tlevel: 5\n",
        "parameters:\n\tlevel: 5\n\tignoreErrors!:\n\t\t- '#.*#'\n",
        "!phpstan:ignoreErrors=#.*#",
    ),
    edit("composer", "rector.php", "<?php\nreturn a()->b();\n", "<?php\n// c\nreturn a()\n    ->b();\n"),
    edit("composer", "rector.php", "<?php\nreturn a();\n", "<?php\nreturn a()->withSkip(['src']);\n", "?rector:code"),
    edit(
        "composer",
        "composer.json",
        MANIFEST,
        MANIFEST | {"config": {"audit": {"ignore": {"CVE-1": "later"}}}},
        "!composer:audit.ignore.CVE-1=later",
    ),
    edit(
        "npm",
        "jest.config.js",
        JEST(""),
        JEST("testPathIgnorePatterns: ['/slow/']"),
        "!jest:testPathIgnorePatterns=/slow/",
    ),
    edit("npm", "jest.config.js", JEST(""), JEST("testPathIgnorePatterns: ['/dist/'], verbose: true")),
    edit("npm", "jest.config.js", JEST(""), JEST("testMatch: pick()"), "?jest:testMatch"),
    edit(
        "npm",
        "vitest.config.ts",
        VITEST(""),
        VITEST("exclude: [...configDefaults.exclude, '**/slow/**']"),
        "!vitest:exclude=**/slow/**",
    ),
    edit(
        "npm",
        "setup.js",
        "a();\n",
        "a();\njest.retryTimes(9);\n",
        "?jest:code",
        files={"jest.config.js": JEST("setupFiles: ['<rootDir>/setup.js']")},
    ),
    run("npm", "jest", "jest --shard=1/2\njest --shard=2/2"),
    run("npm", "jest", "jest --shard=1/2", "?jest:shard"),
    run(
        "npm",
        "tsc",
        "tsc --STRICT false",
        "!strict=false",
        files={"tsconfig.json": {"compilerOptions": {"strict": True}}},
    ),
    edit("npm", "eslint.config.js", eslint("eqeqeq: 'error'"), eslint("eqeqeq: 'warn'"), "!eslint:rules.eqeqeq=warn"),
    edit("npm", "eslint.config.js", eslint("eqeqeq: 'error'"), eslint(""), "!eslint:rules.eqeqeq=none"),
    edit("npm", "eslint.config.js", eslint("eqeqeq: 'error'"), eslint("", "js.recommended, "), "?eslint:rules.eqeqeq"),
    edit("npm", "eslint.config.js", eslint("eqeqeq: 'error'"), eslint("curly: ['error', 'all'], eqeqeq: 2")),
    edit("npm", "eslint.config.js", eslint("a: [2, 10]"), eslint("a: [2, 99]"), "?eslint:options of rules.a"),
    edit(
        "npm",
        "shared.js",
        eslint("eqeqeq: 2"),
        eslint("eqeqeq: 1"),
        "!eslint:rules.eqeqeq=1",
        files={"eslint.config.js": "import shared from './shared.js';\nexport default [...shared];"},
    ),
    edit(
        "npm",
        "base.json",
        {"rules": {}},
        {"rules": {"a": "off"}},
        "?eslint:rules.a",
        files={".eslintrc.json": {"extends": "./base.json"}},
    ),
    edit(
        "npm",
        "shared.js",
        "export const make = () => [a];",
        "export const make = () => [];",
        "?eslint:code",
        files={"eslint.config.js": "import {make} from './shared.js';\nexport default make();"},
    ),
    edit(
        "npm",
        "test/vitest.config.ts",
        VITEST(""),
        VITEST("exclude: ['slow']"),
        "!vitest:exclude=slow",
        files={"vitest.config.ts": VITEST("projects: ['test']")} | make("vitest run"),
    ),
    edit(
        "python", "tests/pytest.ini", "", "[pytest]\naddopts = -k fast\n", "!pytest:-k=fast", files=make("pytest tests")
    ),
    edit("npm", "eslint.config.js", eslint(""), eslint("'n/a': 'off'", "n.recommended, "), "?eslint:rules.n/a"),
    edit("npm", "stryker.conf.js", JEST("mutate: ['src/**']"), JEST("mutate: pick()"), "?stryker:mutate"),
    edit("npm", ".eslintignore", "", "src/old.ts\n", "?eslint:ignores", files=make("eslint .")),
    run("npm", "eslint .", "eslint --quiet .", "?eslint:quiet"),
    run("python", "ruff check", "ruff check --config line-length=320", "?ruff:config"),
    edit(
        "python",
        "tests/plugin.py",
        "",
        "def pytest_runtest_call(item):\n    skip()\n",
        "?pytest:code",
        files=PYTEST | {"pytest.ini": "[pytest]\n"},
    ),
    edit("npm", "eslint.config.js", eslint("semi: 2"), eslint("semi: 'off', 'ts/semi': 'error'")),
    edit(
        "npm",
        "eslint.config.js",
        eslint("semi: 'off', ...more()"),
        eslint("semi: 'off'"),
        "?eslint:rules....",
        "?eslint:rules.semi",
    ),
    run("python", "pytest", "pytest --alluredir out/a", "?pytest:alluredir", "?pytest:operands"),
    run("python", "pytest tests", "pytest /app/tests", "?pytest:operands"),
    run("npm", "jest", "NODE_OPTIONS=--unhandled-rejections=none jest", "?jest:$NODE_OPTIONS"),
    edit("npm", ".prettierignore", "", "src\n", "?prettier:ignores", files=make("prettier --check .")),
    edit("npm", ".prettierignore", "", "old.ts\n", "?prettier:ignores", files=make("prettier --check 'src/**/*.ts'")),
    edit("npm", ".prettierignore", "", "dist\n", "?prettier:ignores", files=make("prettier -c .") | {"dist/a.js": ""}),
    edit("npm", ".prettierignore", "src\n", "coverage/\n/test\n", files=make("prettier --check src")),
]


@pytest.mark.parametrize(("ecosystem", "before", "after", "expected"), EDITS)
def test_an_edit_gets_exactly_its_outcome(project, ecosystem, before, after, expected):
    project.start(ecosystem).publish(FILES[ecosystem] | before)
    assert verdicts(project.write(after)) == sorted(expected)


def test_a_flag_may_move_into_the_settings(project):
    project.start("python").publish(make("mypy --ignore-missing-imports src", "pytest -m fast"))
    settings = {"mypy.ini": "[mypy]\nignore_missing_imports = True\n", "pytest.ini": "[pytest]\naddopts = -m fast\n"}
    assert verdicts(project.write(make("mypy src", "pytest") | settings)) == []


def test_a_renamed_ignored_folder_may_gain_a_file_but_a_new_ignore_for_a_new_file_is_reviewed(project):
    ignores = '[lint.per-file-ignores]\n"{}/*" = ["F401"]\n'.format
    project.start("python").publish({"ruff.toml": ignores("samples"), "samples/a.py": "import os\n"})
    project.git("mv", "samples", "typed")
    assert verdicts(project.write({"ruff.toml": ignores("typed"), "typed/b.py": "import re\n"})) == []
    project.write({"ruff.toml": ignores("typed") + '"new.py" = ["F"]\n', "new.py": "import sys\n"})
    assert verdicts(project) == ["?ruff:per-file-ignores[new.py]"]


@pytest.mark.parametrize(("heirs", "expected"), [("ab", "?"), ("a", "!")])
def test_root_settings_that_go_down_into_every_package_are_no_proven_loss(project, heirs, expected):
    settings = "export default [{rules: {eqeqeq: 'error'}}];\n"
    project.start("npm", "a", "a").start("npm", "b", "b").publish({"eslint.config.mjs": settings, "README.md": ""})
    project.write({"eslint.config.mjs": None} | {f"{name}/eslint.config.mjs": settings for name in heirs})
    assert verdicts(project) == [f"{expected}eslint:rules.eqeqeq=none"]


def test_a_shared_file_is_reported_once_with_its_place_and_both_values(project):
    project.start("npm", "a", "a").start("npm", "b", "b")
    shared = {f"{name}/tsconfig.json": {"extends": "../base.json"} for name in "ab"}
    project.publish(shared | {"base.json": {"compilerOptions": {"skipLibCheck": False}}})
    report = project.edit("base.json", "false", "true").check("--offline", "--only", "changed-gate")
    assert report.findings() == ["changed-gate base.json:3 typescript:compilerOptions.skipLibCheck"]
    assert "went from `false` to `true`" in report.out


ARGUMENTS = ("", "check", "run", "test", "audit", "--check", "--diff", "--dry-run", "--test")
WRITERS = {
    "ini": lambda section, key, value: f"[{''.join(section) or 'main'}]\n" + (f"{key} = {value}\n" if value else ""),
    "toml": lambda section, key, value: (
        f"[{'.'.join(section) or 'main'}]\n" + (f'{key} = "{value}"\n' if value else "")
    ),
    "xml": lambda _, key, value: f'<root {key}="{value}"/>' if value else "<root/>",
    "lines": lambda _, key, value: f"{key}{value}\n" if value else "\n",
}


def settings_text(name, syntax, section, key, value):
    if syntax in WRITERS:
        return WRITERS[syntax](section, key, value)
    held = {key: value} if value else {}
    for outer in reversed(section):
        held = {outer: held}
    start = "<?php return " if name.endswith(".php") else "export default " if syntax == "script" else ""
    return f"{start}['{key}' => '{value}'];" if name.endswith(".php") else start + json.dumps(held)


def command_of(tool):
    check = tool.checks[0]
    fits = (one for one in ARGUMENTS if re.search(check.needs, one) and not re.search(check.unless or "(?!)", one))
    return f"{check.programs.split()[0]} {next(fits)}"


@pytest.mark.parametrize("action", ["add", "change", "remove"])
def test_no_arbitrary_key_flag_or_variable_of_any_tool_changes_in_silence(project, action):
    chance, before, after, expected = random.Random(action), {}, {}, []

    def word():
        return "z" + "".join(chance.choices(ascii_lowercase, k=9))

    tools = tools_where(lambda summary: summary.programs or summary.ecosystem == ANY_ECOSYSTEM)
    commands = {}
    for number, tool in enumerate(tools):
        old, new = ("" if action == "add" else word()), ("" if action == "remove" else word())
        flag, variable, key = word(), re.sub(r"\W", "_", f"{tool.name}_{word()}").upper(), word()
        files = [*(tool.files if tool.terms.has_settings else ()), *tool.terms.other_files]
        files = [file for file in files if not is_named(".".join(file.section), tool.terms.forbidden)]
        # A line less in an ignore file is stricter.
        files = [file for file in files if (action, file.syntax) != ("remove", "lines")]
        file = chance.choice(files) if files else None
        expected += [(tool.name, name) for name in ([flag, variable] if tool.checks else []) + ([key] if file else [])]
        for side, value in ((before, old), (after, new)):
            told = f"{variable}={value} {{}} --{flag}={value}" if value else "{}"
            if tool.checks:
                commands.setdefault(id(side), []).append(f"cd t{number} && {told.format(command_of(tool))}")
            side[f"t{number}/a.txt"] = "a\n"
            if file:
                section = (file.section[0] + "run",) if "".join(file.section).endswith(":") else file.section
                side[f"t{number}/{file.name}"] = settings_text(file.name, file.syntax, section, key, value)
    sources = dict.fromkeys(("a.py", "a.php", "a.js", "a.cpp"), "\n")
    project.start("python").publish(sources | before | make(*commands[id(before)]))
    report = project.write(after | make(*commands[id(after)])).check(
        "--offline", "--only", "changed-gate,weakened-gate"
    )
    assert len(tools) > 60
    assert [(tool, name) for tool, name in expected if name not in report.out] == []


@pytest.mark.parametrize(("suite", "errors"), [(None, 0), ("<phpunit><testsuites/></phpunit>", 1)])
def test_settings_that_are_deleted_for_another_runner_prove_no_lost_test(project, suite, errors):
    before = '<phpunit><testsuites><testsuite name="a"><directory>tests</directory></testsuite></testsuites></phpunit>'
    test = "<?php class DelayTest extends TestCase { function testIt() { $this->assertSame(1, delay()); } }"
    project.start("composer").update("composer.json", {"scripts": {"test": "phpunit", "old": "phpunit"}})
    project.publish({"phpunit.xml.dist": before, "tests/DelayTest.php": test})
    project.update("composer.json", {"scripts": {"test": "testo", "old": "phpunit"}}).write({"phpunit.xml.dist": suite})
    assert len(project.check("--offline", "--only", "weakened-gate").findings()) == errors


@pytest.mark.parametrize(
    ("rules", "other", "expected"),
    [
        ("", {".oxfmtrc.json": '{"sortImports": true}'}, "?eslint:rules.import/order"),
        ("'import/order': 'off'", {".prettierrc": '{"importOrder": ["^@"]}'}, "?eslint:rules.import/order"),
        ("", {".oxfmtrc.json": '{"printWidth": 80}'}, "!eslint:rules.import/order=none"),
        ("", {"notes.json": '{"sortImports": true}'}, "!eslint:rules.import/order=none"),
    ],
)
def test_a_rule_that_another_checker_may_take_over_is_a_review(project, rules, other, expected):
    project.start("npm").publish(FILES["npm"] | {"eslint.config.js": eslint("'import/order': 2, semi: 2")})
    project.write({"eslint.config.js": eslint(f"semi: 2, {rules}")} | other)
    assert verdicts(project) == [expected]


@pytest.mark.parametrize(
    ("preset", "rule", "mark"),
    [
        ("plugin:import/errors", "no-console", "?"),
        ("plugin:import/errors", "import/default", "!"),
        ("eslint:recommended", "no-console", "!"),
    ],
)
def test_a_rule_that_no_preset_is_likely_to_have_turned_on_is_a_review(project, preset, rule, mark):
    project.start("npm").publish(FILES["npm"] | {".eslintrc.json": {"extends": [preset]}})
    project.write({".eslintrc.json": {"extends": [preset], "rules": {rule: "off"}}})
    assert [verdict[0] for verdict in verdicts(project)] == [mark]
