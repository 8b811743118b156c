import json

import pytest

CI = ".github/workflows/ci.yml"
OTHERS = {
    "composer": {"src/Legacy/Old.php": "<?php\nfinal class Old { public int $age = 1; }\n"},
    "python": {"src/acme_retry/old.py": "AGE = 1\n"},
    "npm": {"src/old.ts": "export const age = 1;\n", "src/new.ts": "export const size = 2;\n"},
}


def audit(project):
    return project.check("--all", "--offline", "--only", "weakened-gate")


def subjects(project):
    run = audit(project)
    assert run.unverified() == []
    return [finding.split(" ", 2)[2] for finding in run.findings()]


def begin(project, ecosystem, files):
    project.start(ecosystem).write(OTHERS[ecosystem]).publish(files)


def workflow(*steps, job=""):
    return f"on: push\njobs:\n  test:\n{job}    steps:\n" + "".join(f"      - {step}\n" for step in steps)


def infection(**keys):
    return json.dumps({"source": {"directories": ["src"]}} | keys)


def psalm(files="", rest=""):
    return f'<psalm><projectFiles><directory name="src"/>{files}</projectFiles>{rest}</psalm>'


def handler(*files):
    listed = "".join(f'<file name="{file}"/>' for file in files)
    return f'<issueHandlers><Mixed><errorLevel type="suppress">{listed}</errorLevel></Mixed></issueHandlers>'


def case(ecosystem, path, before, after, *expected):
    return pytest.param(
        ecosystem, path, before, after, list(expected), id=expected[0] if expected else f"honest-{path}"
    )


def mutation(after, *expected, before=None):
    return case("composer", "infection.json5", infection(**before or {}), infection(**after), *expected)


def appended(ecosystem, path, before, more, *expected):
    return case(ecosystem, path, before, before + more, *expected)


def make(ecosystem, before, after, *expected):
    return case(ecosystem, "Makefile", f"check:\n\t{before}\n", f"check:\n\t{after}\n", *expected)


NEON, RUFF = "parameters:\n\tpaths:\n\t\t- src\n", '[lint]\nselect = ["E", "B"]\n'
EDITS = [
    mutation({"source": {"directories": ["src"], "excludes": ["Legacy"]}}, "infection:source.excludes=Legacy"),
    mutation({"source": {"directories": ["src"], "excludes": ["Absent"]}}),
    mutation({"source": {"directories": ["src/Legacy"]}}, "infection:source.directories=src/Legacy"),
    mutation({"source": {"directories": ["./src/", "lib"]}}),
    mutation({"mutators": {"@default": True, "@cast": False}}, "infection:mutators.@cast=false"),
    mutation({"mutators": {"Plus": True}}, "infection:mutators.@default=none"),
    mutation({"mutators": {"@default": True}}),
    mutation({"mutators": {"@default": True, "global-ignore": ["A"]}}, "infection:global-ignore=A"),
    mutation({"mutators": {"@default": True, "Plus": {"ignore": ["A"]}}}, "infection:Plus.ignore=A"),
    mutation({"timeout": 1}, "infection:timeout=1"),
    mutation({"timeout": 30}),
    mutation({}, "infection:timeoutsAsEscaped=none", before={"timeoutsAsEscaped": True}),
    case(
        "composer",
        "psalm.xml",
        psalm(),
        psalm('<ignoreFiles><directory name="src/Legacy"/></ignoreFiles>'),
        "psalm:ignoreFiles=src/Legacy",
    ),
    case(
        "composer",
        "psalm.xml",
        psalm(rest=handler("src/Backoff.php")),
        psalm(rest=handler("src/Backoff.php", "src/Legacy/Old.php")),
        "psalm:issueHandlers.Mixed[src/Legacy/Old.php]=suppress",
    ),
    case("composer", "psalm.xml", psalm(rest=handler("src")), psalm(rest=handler("src/Backoff.php"))),
    appended("composer", "phpstan.neon", NEON, "\texcludePaths:\n\t\t- */Old.php\n", "phpstan:excludePaths=*/Old.php"),
    appended("composer", "phpstan.neon", NEON, "\tignoreErrors:\n\t\t- '#x#'\n", "phpstan:ignoreErrors=#x#"),
    case(
        "composer",
        "phpunit.xml",
        "<phpunit><source><include><directory>src</directory></include></source></phpunit>",
        "<phpunit><source><include><directory>src/Legacy</directory></include></source></phpunit>",
        "phpunit:source=src/Legacy",
    ),
    case(
        "composer",
        "phpcs.xml",
        "<ruleset><file>src</file></ruleset>",
        "<ruleset><file>src</file><exclude-pattern>*/Legacy/*</exclude-pattern></ruleset>",
        "phpcs:exclude-pattern=*/Legacy/*",
    ),
    appended("python", ".coveragerc", "[run]\n", "omit =\n  */old.py\n  tests/*\n", "coverage:omit=*/old.py"),
    appended("python", ".coveragerc", "[report]\n", "exclude_also =\n  raise\n", "coverage:exclude_also=raise"),
    appended("python", ".coveragerc", "[report]\n", "exclude_lines =\n  pragma: no cover\n"),
    appended("python", ".coveragerc", "[run]\n", "source = acme_retry\n"),
    appended("python", "mypy.ini", "[mypy]\n", "exclude = old\\.py$\n", "mypy:exclude=old\\.py$"),
    appended(
        "python",
        "mypy.ini",
        "[mypy]\n",
        "[mypy-acme_retry.*]\nignore_errors = True\n",
        "mypy:ignore_errors[acme_retry.*]=true",
    ),
    appended("python", "mypy.ini", "[mypy]\n", "[mypy-requests.*]\nignore_errors = True\n"),
    appended("python", "ruff.toml", RUFF, 'ignore = ["E501"]\n', "ruff:ignore=E501"),
    appended("python", "ruff.toml", RUFF, 'extend-select = ["D"]\nignore = ["D100"]\n'),
    appended("python", "ruff.toml", RUFF, 'per-file-ignores = {"old.py" = ["B"]}\n', "ruff:per-file-ignores[old.py]=B"),
    case("python", "ruff.toml", RUFF, '[lint]\nselect = ["E"]\n', "ruff:select[B]=none"),
    case("python", "ruff.toml", RUFF, '[lint]\nselect = ["ALL"]\n'),
    case(
        "python", "ruff.toml", f'include = ["**/__init__.py"]\n{RUFF}', RUFF + 'per-file-ignores = {"old.py" = ["B"]}'
    ),
    appended("python", ".pylintrc", "[MESSAGES CONTROL]\ndisable=a,\n", "  b\n", "pylint:disable=b"),
    appended("python", "setup.cfg", "[mutmut]\n", "do_not_mutate = *old.py\n", "mutmut:do_not_mutate=*old.py"),
    case("python", "pyrightconfig.json", "{}", '{"ignore": ["**/old.py"]}', "pyright:ignore=**/old.py"),
    case("npm", "stryker.conf.json", "{}", '{"mutate": ["src/**", "!src/old.ts"]}', "stryker:mutate=!src/old.ts"),
    case("npm", "stryker.conf.json", "{}", '{"mutator": {"excludedMutations": ["A"]}}', "stryker:excludedMutations=A"),
    case(
        "npm",
        "jest.config.js",
        "module.exports = {};",
        "module.exports = {coveragePathIgnorePatterns: ['/node_modules/', '<rootDir>/src/old']};",
        "jest:coveragePathIgnorePatterns=<rootDir>/src/old",
    ),
    case(
        "npm",
        "vitest.config.ts",
        "export default defineConfig({});",
        "export default defineConfig({test: {coverage: {exclude: [...configDefaults.exclude, '**/old.ts']}}});",
        "vitest:coverage.exclude=**/old.ts",
    ),
    case("npm", ".nycrc", "{}", '{"exclude": ["src/old.ts"]}', "nyc:exclude=src/old.ts"),
    case("npm", "tsconfig.json", "{}", '{"exclude": ["src/old.ts", "dist"]}', "typescript:exclude=src/old.ts"),
    case(
        "npm",
        "eslint.config.js",
        "export default [base];",
        "export default [base, {files: ['src/**'], rules: {eqeqeq: ['off'], indent: ['error', 0]}}];",
        "eslint:rules.eqeqeq[src/**]=off",
    ),
    case(
        "npm",
        "eslint.config.js",
        "export default defineConfig(base, other);",
        "export default defineConfig(base, globalIgnores(['src/old.ts']));",
        "eslint:ignores=src/old.ts",
    ),
    case("npm", "biome.json", "{}", '{"files": {"includes": ["**", "!**/old.ts"]}}', "biome:files.includes=!**/old.ts"),
    make("composer", "infection", "infection --filter=Backoff.php", "infection:--filter=Backoff.php"),
    make("composer", "psalm", "psalm || true", "psalm=ignored"),
    make("composer", "psalm", "-psalm", "psalm=ignored"),
    make("composer", "psalm", "echo done", "psalm=removed"),
    make("composer", "psalm", "psalm --version", "psalm=removed"),
    make("composer", "psalm", "phpstan"),
    make("composer", "psalm && phpstan", "phpstan", "psalm=removed"),
    make("composer", "psalm", "rm cache || true\n\tpsalm"),
    make("python", "mypy src", "mypy src/acme_retry/old.py", "mypy:paths=src/acme_retry/old.py"),
    make("python", "flake8", "flake8 --exit-zero", "flake8=ignored"),
    make("python", "flake8", "ruff check"),
    make("python", "pytest", "coverage run -m pytest"),
    make("npm", "jest", "vitest run"),
    make("npm", "jest", "node --test"),
    *(
        case("python", CI, workflow("run: pytest"), after, *expected)
        for after, *expected in [
            (workflow("{run: pytest, continue-on-error: true}"), "pytest=ignored"),
            (workflow("run: pytest", job="    if: ${{ false && always() }}\n"), "pytest=ignored"),
            (workflow("run: pytest").replace("push", "workflow_dispatch"), "pytest=ignored"),
            (workflow("run: pytest | tee log"), "pytest=ignored"),
            (workflow("run: pytest || echo $?"), "pytest=ignored"),
            (workflow("run: if pytest; then echo good; fi"), "pytest=ignored"),
            (workflow("run: if pytest; then exit 0; fi; a; b; c; exit 1"),),
            (workflow('run: OUT="$(pytest 2>&1)" || CODE=$?; echo "$OUT"; exit $CODE'),),
            (workflow("run: OUT=$(pytest) || true"), "pytest=ignored"),
            (workflow("run: echo"), "pytest=removed"),
            (None, "pytest=removed"),
            (workflow("run: pytest").replace("  test:", "  unit:"),),
            (workflow("run: pytest", "run: mypy || true"),),
        ]
    ),
    case("python", CI, workflow("run: ruff check"), workflow("uses: astral-sh/ruff-action@v3")),
    case("python", "tox.ini", "[testenv]\ncommands = pytest\n", "[testenv]\ncommands = - pytest\n", "pytest=ignored"),
    case(
        "python",
        "noxfile.py",
        "def tests(session):\n    session.run('pytest')\n",
        "def tests(session):\n    session.run('pytest', success_codes=[0, 1])\n",
        "pytest=ignored",
    ),
]


@pytest.mark.parametrize(("ecosystem", "path", "before", "after", "expected"), EDITS)
def test_an_edit_gives_exactly_its_findings(project, ecosystem, path, before, after, expected):
    begin(project, ecosystem, {path: before})
    assert subjects(project.write({path: after})) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("-Wall -fsanitize=address,undefined # -Werror", ["compiler:-Werror=none"]),
        ("-Wall -Werror -fsanitize=address", ["compiler:-fsanitize=undefined=none"]),
        ("-Wall -Werror -fsanitize=address,undefined -Wno-shadow", ["compiler:-Wno-shadow"]),
        ("-fsanitize=undefined -fsanitize=address -Werror -Wall -Wextra", []),
    ],
)
def test_compiler_flags(project, after, expected):
    flags = "add_compile_options(\n{}\n)\n".format
    begin(
        project, "python", {"a.cpp": "int a;\n", "CMakeLists.txt": flags("-Wall -Werror -fsanitize=address,undefined")}
    )
    assert subjects(project.write({"CMakeLists.txt": flags(after)})) == expected


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"build": ["@test"]}, ["psalm=removed"]),
        ({"build": ["@test"], "qa": ["@psalm"]}, []),
        ({"psalm": "psalm || true"}, ["psalm=ignored"]),
    ],
)
def test_a_build_script_keeps_calling_its_checkers(project, scripts, expected):
    old = {"build": ["@psalm", "@test"], "psalm": "psalm", "test": "phpunit"}
    project.start("composer").update("composer.json", {"scripts": old}).publish()
    assert subjects(project.update("composer.json", {"scripts": old | scripts})) == expected


def test_one_step_that_hides_several_checkers_is_one_finding(project):
    begin(project, "composer", {"Makefile": "qa:\n\tpsalm\n\tphpunit\n", CI: workflow("run: make qa")})
    project.edit(CI, "make qa", "make qa || true")
    assert audit(project).findings() == [f"weakened-gate {CI}:5 phpunit+psalm=ignored"]


@pytest.mark.parametrize(
    ("target", "expected"),
    [("src/Legacy/Backoff.php", ["infection:unchecked=src/Legacy/Backoff.php"]), ("src/Core/Backoff.php", [])],
)
def test_a_file_is_followed_when_it_moves(project, target, expected):
    begin(project, "composer", {"infection.json5": infection(source={"directories": ["src"], "excludes": ["Legacy"]})})
    project.write({target: project.read("src/Backoff.php"), "src/Backoff.php": None})
    assert subjects(project) == expected


def test_an_ignore_may_follow_its_file(project):
    begin(project, "composer", {"psalm.xml": psalm(rest=handler("src/Backoff.php"))})
    project.git("mv", "src/Backoff.php", "src/Delay.php")
    assert subjects(project.edit("psalm.xml", "Backoff", "Delay")) == []


def test_a_new_tool_may_start_with_ignores(project):
    begin(project, "composer", {})
    assert subjects(project.write({"psalm.xml": psalm(rest=handler("src"))})) == []


def test_what_slipped_into_main_shows_against_the_last_release(project):
    project.start("composer").publish({"infection.json5": infection()}, tags=["v1.0.0"])
    project.publish({"infection.json5": infection(timeout=2)})
    (finding,) = audit(project).result("weakened-gate")["findings"]
    assert finding["message"] == "timeout of infection went from 10 to 2 since v1.0.0"


def test_the_policy_can_allow_a_subject(project):
    policy = '[invariants.weakened-gate]\nallow = ["psalm:issueHandlers.Mixed[src/Legacy/*]=suppress"]\n'
    begin(project, "composer", {"psalm.xml": psalm(), "package-audit.toml": policy})
    project.write({"psalm.xml": psalm(rest=handler("src/Legacy/Old.php", "src/Backoff.php"))})
    assert subjects(project) == ["psalm:issueHandlers.Mixed[src/Backoff.php]=suppress"]


def test_settings_that_do_not_parse_are_unverified(project):
    begin(project, "npm", {"tsconfig.json": "{}"})
    run = audit(project.write({"tsconfig.json": "{"}))
    assert (run.findings(), run.unverified()) == ([], ["weakened-gate"])


def test_the_php_preset_allows_only_the_pattern_for_parameter_defaults(project):
    begin(project, "composer", {"infection.json5": infection(), "package-audit.toml": 'extends = "php-library"\n'})
    defaults = r".*function .*\(.*\$\w+ = .*"
    mutators = {"@default": True, "global-ignoreSourceCodeByRegex": [defaults, f"{defaults}|.*"]}
    project.write({"infection.json5": infection(mutators=mutators)})
    assert subjects(project) == [f"infection:global-ignoreSourceCodeByRegex={defaults}|.*"]


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        (".eslintrc.js", "--ext .ts,.tsx", []),
        (".eslintrc.js", "--ext ts --ext js", ["eslint:ignores=babel.config.js"]),
        ("eslint.config.js", "--ext .ts", ["eslint:ignores=babel.config.js"]),
    ],
)
def test_a_file_whose_ending_was_never_linted_may_be_ignored(project, settings, flags, expected):
    files = {settings: "module.exports = {};", "babel.config.js": "module.exports = 1;"}
    begin(project, "npm", files | {"Makefile": f"check:\n\teslint . {flags}\n"})
    project.write({"eslint.config.js": "export default [{ignores: ['babel.config.js']}];"})
    project.write({"Makefile": "check:\n\teslint .\n"})
    assert subjects(project) == expected


@pytest.mark.parametrize(("others", "expected"), [(["run: pytest -x"], []), ([], ["pytest=ignored"])])
def test_a_run_that_could_fail_on_a_condition_may_do_so_always_beside_one_that_counts(project, others, expected):
    step = "{run: pytest, continue-on-error: %s}"
    begin(project, "python", {CI: workflow(*others, step % "'${{ matrix.nightly }}'")})
    assert subjects(project.write({CI: workflow(*others, step % "true")})) == expected


@pytest.mark.parametrize(("ignored", "expected"), [('"E712"', []), ('"E712", "F401"', ["ruff:ignore=F401"])])
def test_ignores_may_move_from_a_package_to_the_root_where_the_tool_was_started(project, ignored, expected):
    settings = "[lint]\nignore = [%s]\n"
    project.start("python", "retry").publish({CI: workflow("run: ruff check"), "retry/ruff.toml": settings % '"E712"'})
    project.git("rm", "--quiet", "retry/ruff.toml")
    assert subjects(project.write({"ruff.toml": settings % ignored})) == expected


@pytest.mark.parametrize(
    ("command", "is_proven"),
    [
        ("phpunit -c $FILE", False),
        ("./each.sh && cd x && phpunit -c ../x/x.xml", False),
        ("phpunit -c other.xml", True),
    ],
)
def test_a_run_whose_settings_cannot_be_found_proves_no_lost_test(project, command, is_proven):
    suite = '<phpunit><testsuites><testsuite name="a"><directory>%s</directory></testsuite></testsuites></phpunit>'
    files = {"retry/phpunit.xml": suite % "tests", "other.xml": suite % "none", "retry/tests/ATest.php": "<?php\n"}
    files["x/x.xml"] = suite % "tests"
    project.start("composer", "retry").publish(files | {CI: workflow("run: cd retry && phpunit")})
    assert bool(audit(project.write({CI: workflow(f"run: {command}")})).findings()) == is_proven


@pytest.mark.parametrize(("ignored", "count"), [(["src/old.ts"], 0), ([], 1)])
def test_the_ignores_in_package_json_may_move_to_a_flat_config(project, ignored, count):
    project.start("npm").update("package.json", {"eslintIgnore": ignored, "scripts": {"lint": "eslint ."}})
    project.publish(OTHERS["npm"] | {".eslintrc.json": {}})
    flat = {".eslintrc.json": None, "eslint.config.js": "export default [{ignores: ['src/old.ts']}];\n"}
    assert len(subjects(project.write(flat))) == count
