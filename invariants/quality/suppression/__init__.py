from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from audit.model import Finding, Level, Unverified
from audit.tools.index import summaries
from audit.views.declaration import invariant
from audit.views.package import PackageView

if TYPE_CHECKING:
    ToolName = str
else:
    ToolName = Literal[tuple(sorted({name for summary in summaries().values() for name in summary.silenced}))]


class Options(NamedTuple):
    tools: tuple[ToolName, ...] | None = None
    exclude: tuple[str, ...] = ()


def _successors(gone: list[Finding], added: list[Finding]) -> Iterable[Finding]:
    from invariants.quality.suppression.successors import successors

    return successors(gone, added)


@invariant(level=Level.ERROR, options=Options, root=True, graded=Level.REVIEW, successors=_successors)
def suppression(package: PackageView, options: Options) -> Iterator[Finding | Unverified]:
    """A comment, attribute or pragma silences a checker, a coverage tool or a mutation tool.

    Why: the tool then reports success on code that it did not check. In a test, `@ts-expect-error` may be an
    assertion instead, and is a review. It is an error there too if it is put over a line that the base has without it.
    Fix: remove the directive, then correct or test the code that the tool points at.
    Subject: the directive with its codes sorted and without its reason, such as `type: ignore[arg-type]`.
    A `noqa` silences nothing, and passes, if ruff's settings leave all of its rules off and flake8 is not in use.
    In a file that every run of its tools excludes, or a test that none includes, a directive is a review: an import
    may still lead there.
    Options: `tools` limits the check to the directives of these tools, such as `psalm`, `mypy` or `eslint`; `exclude`
    holds globs of files to leave out, from the package or from the workspace root.
    Blind to: fixtures, sample projects, vendored folders and `.min.js` files that no manifest ships; markers that
    a project defines in a tool's settings; comments inside the expressions of a Vue or Svelte template;
    `@ts-expect-error` on a new line of a test that shows it to be an assertion: in a type test such as
    `index.test-d.ts` or `types.test.ts`, under `if (false)`, or in an assertion about a type or a thrown error.
    """
    from invariants.quality.suppression.expected_errors import level_of
    from invariants.quality.suppression.idle import is_excluded, is_idle
    from invariants.quality.suppression.reader import suppressions

    for item in suppressions(package, options.exclude):
        if isinstance(item, Unverified):
            yield item
            continue
        path, found = item
        if is_idle(package.repository, path, found):
            continue
        tools = [tool for tool in found.tools if options.tools is None or tool in options.tools]
        if tools and (level := level_of(package, path, found)):
            message = f"{found.directive} silences {tools[0]}"
            message += ", unless the test is there to assert this error" if level is Level.REVIEW else ""
            if level is Level.ERROR and is_excluded(package, path, found.tools):
                level, message = Level.REVIEW, f"{message}, if it reads this file, which its settings exclude"
            yield Finding(found.directive, message, path, found.line, context=found.code, level=level, extent=found)
