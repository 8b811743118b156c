from typing import get_args

import pytest

from audit.tools.catalogue import tools_where
from invariants.quality.suppression import ToolName
from invariants.quality.suppression.reader import read_suppressions

HONOURED = [
    ("php", "/**\n * Text.\n * @psalm-suppress B,A because\n */", "@psalm-suppress A, B"),
    ("php", "f(); // @phpstan-ignore-line", "@phpstan-ignore-line"),
    ("php", "/* Sorry. @phpstan-ignore-next-line */", "@phpstan-ignore-next-line"),
    ("php", "// @phpstan-ignore return.type (a, b), argument.type", "@phpstan-ignore argument.type, return.type"),
    ("php", "# @PHPCS:Disable Generic.Files -- why", "phpcs:disable Generic.Files"),
    ("php", "// phpcs:ignore -- why", "phpcs:ignore"),
    ("php", "// phpcs:ignorefile", "phpcs:ignoreFile"),
    ("php", "// phpcs:set A.B.C limit 300", "phpcs:set A.B.C"),
    ("php", "// @codingStandardsIgnoreStart", "@codingStandardsIgnoreStart"),
    ("php", "/** @infection-ignore-all */", "@infection-ignore-all"),
    ("php", "f(); //@codeCoverageIgnore", "@codeCoverageIgnore"),
    ("php", "/**\n * @codeCoverageIgnore\n */", "@codeCoverageIgnore"),
    ("php", "// @codeCoverageIgnoreStart", "@codeCoverageIgnoreStart"),
    ("php", "#[A, \\PHPUnit\\Framework\\Attributes\\CodeCoverageIgnore] class B {}", "#[CodeCoverageIgnore]"),
    ("php", "use P\\CodeCoverageIgnore as Fine;\n#[Fine] class B {}", "#[CodeCoverageIgnore]"),
    ("php", '/** @SuppressWarnings("PHPMD.Eval") */', "@SuppressWarnings(PHPMD.Eval)"),
    ("php", "// @phan-suppress-next-line PhanX", "@phan-suppress-next-line PhanX"),
    ("php", "f(include: 1, new: 2) ) ;\n/** @psalm-suppress all */", "@psalm-suppress all"),
    ("php", """?><p>it's</p><?php $a = "{$b['"']}"; /** @psalm-suppress all */""", "@psalm-suppress all"),
    ("python", "x = 1  #NOQA:F401,E501 why", "noqa: E501, F401"),
    ("python", "x = 1  # why # noqa", "noqa"),
    ("python", "# a long line  # noqa: E501", "noqa: E501"),
    ("python", "# ruff: noqa: F401", "ruff: noqa: F401"),
    ("python", "# flake8: noqa", "flake8: noqa"),
    ("python", "# ruff: disable[E501]", "ruff: disable[E501]"),
    ("python", "# ruff:file-ignore[F401, E1]", "ruff: file-ignore[E1, F401]"),
    ("python", "x = 1  #type:ignore [misc,arg-type]", "type: ignore[arg-type, misc]"),
    ("python", "# type: ignore", "type: ignore"),
    ("python", "# mypy: ignore-errors", "mypy: ignore-errors"),
    ("python", '# mypy: disable-error-code="misc"', "mypy: disable-error-code=misc"),
    ("python", "x = 1  # pyright: ignore[reportA]", "pyright: ignore[reportA]"),
    ("python", "# pyright: basic", "pyright: basic"),
    ("python", "# pyright: strict, reportA = false", "pyright: reportA=false, strict"),
    ("python", "# pylint: disable-next = b, a", "pylint: disable-next=a, b"),
    ("python", "# pylint: skip-file", "pylint: skip-file"),
    ("python", "x = 1  # PRAGMA NO COVER", "pragma: no cover"),
    ("python", "if x:  # pragma: no branch", "pragma: no branch"),
    ("python", "# pragma: no mutate start", "pragma: no mutate start"),
    ("python", "x = 1  # nosec B101", "nosec B101"),
    ("python", """x = f"{y['"']}"  # noqa""", "noqa"),
    ("javascript", "/* eslint-disable b,\n a -- why */", "eslint-disable a, b"),
    ("javascript", "// eslint-disable-next-line @x/a -- why", "eslint-disable-next-line @x/a"),
    ("javascript", "<a>{/* eslint-disable-line */}</a>", "eslint-disable-line"),
    ("javascript", "// oxlint-disable no-var", "oxlint-disable no-var"),
    ("javascript", '/* eslint no-var: "off" */', "eslint no-var:off"),
    ("javascript", "x = /[/'`]/; `${a /* c8 ignore next 3 */}`", "c8 ignore next 3"),
    ("javascript", "type A = {| a: 1 |}; x = /`/; `${{}.a}`; // @ts-ignore", "@ts-ignore"),
    ("javascript", "/* istanbul ignore else */", "istanbul ignore else"),
    ("javascript", "/* v8 ignore start -- @preserve */", "v8 ignore start"),
    ("javascript", "/* node:coverage disable */", "node:coverage disable"),
    ("javascript", "// Stryker disable next-line all: why", "Stryker disable next-line all"),
    ("typescript", "/// @ts-expect-error: why", "@ts-expect-error"),
    ("typescript", "/* why\n * @ts-ignore */", "@ts-ignore"),
    ("typescript", "/** @ts-ignore */", "@ts-ignore"),
    ("typescript", "#!/bin/node\n/* Licence */\n// @ts-nocheck", "@ts-nocheck"),
    ("tsx", "// biome-ignore-all lint/style/noVar: why", "biome-ignore-all lint/style/noVar"),
    ("markup", '<p>it\'s</p><script lang="ts">\n// @ts-nocheck\n</script>', "@ts-nocheck"),
    ("markup", "<!-- eslint-disable-next-line vue/a -->", "eslint-disable-next-line vue/a"),
    ("markup", "<!-- svelte-ignore a11y_autofocus -->", "svelte-ignore a11y_autofocus"),
    ("cpp", "#define A 1'000 // NOLINT(b-*, a)", "NOLINT(a, b-*)"),
    ("cpp", "/* NOLINTNEXTLINE */", "NOLINTNEXTLINE"),
    ("cpp", "// NOLINTBEGIN(*)", "NOLINTBEGIN(*)"),
    ("cpp", '#  pragma GCC diagnostic \\\n ignored "-Wshadow"', "#pragma GCC diagnostic ignored -Wshadow"),
    ("cpp", '#define A _Pragma("clang diagnostic ignored \\"-Wa\\"")', "#pragma clang diagnostic ignored -Wa"),
    ("cpp", "#pragma warning( disable : 4996 4100 ) // why", "#pragma warning disable: 4100, 4996"),
    ("cpp", "__pragma(warning(suppress: 4100))", "#pragma warning suppress: 4100"),
    ("cpp", "// mull-ignore-next", "mull-ignore-next"),
    ("cpp", "// cppcheck-suppress nullPointer", "cppcheck-suppress nullPointer"),
    ("cpp", "f(); // LCOV_EXCL_LINE", "LCOV_EXCL_LINE"),
]

HARMLESS = [
    ("php", "/** Never add @psalm-suppress here. */"),
    ("php", "// @psalm-suppress all"),
    ("php", "$a = '/** @psalm-suppress all */';"),
    ("php", "$a = <<<X\n/** @psalm-suppress all */\nX;"),
    ("php", ") ) $a = <<<'X'\n/** @psalm-suppress all */\nX;"),
    ("php", "?> // @phpstan-ignore-next-line"),
    ("php", "// We use no @phpstan-ignore and no @codeCoverageIgnore here."),
    ("php", "// @codeCoverageIgnoreEnd\n// phpcs:enable\n// @codingStandardsIgnoreEnd"),
    ("php", "use P\\CodeCoverageIgnore; $a = '#[CodeCoverageIgnore]';"),
    ("python", '"""Text.\nx = 1  # noqa\n"""'),
    ("python", "x = '# type: ignore'"),
    ("python", 'x = f"{y["# noqa"]}"'),
    ("python", "# Never write `# type: ignore[misc]` or # noqa in here."),
    ("python", "x = 1  # no noqa is needed, and the type: ignore went"),
    ("python", "# pyright: strict\n# mypy: disallow-any-generics\n# pylint: enable=a\n# ruff: enable[E501]"),
    ("python", "# pragma: no mutate end\n# mypy: no idea why this passes"),
    ("javascript", "/* eslint-enable */ /* c8 ignore stop */ // Stryker restore all"),
    ("javascript", "// eslint-disable comments are not allowed"),
    ("javascript", '/** eslint-disable */ /* eslint no-var: "error" */'),
    ("javascript", "`\n// @ts-ignore\n`; '/* eslint-disable */'"),
    ("javascript", ") `${a}\n// @ts-ignore\n`"),
    ("javascript", "<p>\n// eslint-disable-line\n</p>"),
    ("typescript", "// Avoid @ts-ignore.\n/*\n * @ts-ignore\n */"),
    ("typescript", "f();\n// @ts-nocheck"),
    ("typescript", "// biome-ignore-end lint/a: done"),
    ("markup", "<p>// @ts-ignore</p><script>'<!-- eslint-disable -->'</script>"),
    ("cpp", "// NOLINTEND(a)\n// nolint\n// mull-on\n// We allow no NOLINT here."),
    ("cpp", 'auto a = R"x(\n#pragma GCC diagnostic ignored "-Wa"\n// NOLINT\n)x";'),
    ("cpp", '// #pragma warning(disable: 1)\n#pragma GCC diagnostic error "-Wa"\n#pragma warning(push)'),
]


def _read(language, code, encoding="utf-8", newline="\n"):
    text = f"{'<?php ' * (language == 'php')}{code}\n".replace("\n", newline)
    return read_suppressions(text.encode(encoding), language)


@pytest.mark.parametrize(("language", "code", "directive"), HONOURED)
def test_directive_is_found_in_its_normal_spelling_however_the_file_was_saved(language, code, directive):
    found = _read(language, code)
    assert [suppression.directive for suppression in found] == [directive]
    assert _read(language, code, "utf-8-sig", "\r\n") == _read(language, code, "utf-16") == found


@pytest.mark.parametrize(("language", "code"), HARMLESS)
def test_look_alike_is_no_suppression(language, code):
    assert _read(language, code) == ()


def test_each_directive_has_its_own_line_and_the_code_below():
    found = _read("php", "\n/**\n * Größe\n * @psalm-suppress A\n * @psalm-suppress B\n */\nf( $a );")
    assert [(item.line, item.code) for item in found] == [(4, "f($a)"), (5, "f($a)")]


def test_one_comment_may_hold_several():
    found = _read("python", "x = 1  # type: ignore[misc]  # noqa: E501  # pragma: no cover")
    assert [item.directive for item in found] == ["type: ignore[misc]", "noqa: E501", "pragma: no cover"]


def test_the_policy_can_name_exactly_the_tools_of_the_table():
    rows = [(tool, row) for tool in tools_where(bool) for row in tool.directives.rows]
    assert {name for tool, row in rows for name in (tool.name, *row.also)} == set(get_args(ToolName))
