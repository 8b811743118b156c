"""Whether a path in a tool's settings means a file."""

import re
from functools import cache

from audit import paths
from audit.model import Unverified
from audit.views.checkers.tools import Tool

_PLACEHOLDERS = (
    r"^(?:<rootDir>|%currentWorkingDirectory%|\$\{configDir\}|\$MYPY_CONFIG_FILE_DIR)/?| \(\?\)$|:\d[\d:-]*$"
)
# A repeated group can take exponential time, and the pattern comes from the change.
_RISKY = r"\)[*+{]"
_MOST_WILDCARDS = 6


def names(pattern: str, folder: str, path: str, tool: Tool) -> bool:
    """For a pattern that selects files: a path, a glob or a Python module."""
    pattern = re.sub(_PLACEHOLDERS, "", pattern)
    if paths.covered(path, [paths.join(folder, _as_glob(pattern))]):
        return True
    if tool.ecosystem == "python" and re.fullmatch(r"[\w.*]+", pattern) and not pattern.endswith(".py"):
        module = pattern.removesuffix(".*").replace(".", "/")
        if paths.covered(path, [f"**/{module}", f"**/{module}.py"]):
            return True
    return tool.patterns == "wild" and "*" in pattern and leaves_out(pattern, folder, path, tool)


def leaves_out(pattern: str, folder: str, path: str, tool: Tool) -> bool:
    """For a pattern that excludes files, in the tool's own dialect."""
    pattern, relative = re.sub(_PLACEHOLDERS, "", pattern), paths.relative(path, folder)
    if tool.patterns == "regex":
        return _search(re.sub(r"(?<!\.)\*", ".*", pattern) if tool.name == "phpcs" else pattern, relative)
    glob = _as_glob(pattern)
    if tool.name == "infection":
        if re.fullmatch(r"([/#~{]).+[/#~}][imsxu]*", pattern):
            return _search(pattern[1:].rstrip("imsxu")[:-1], relative)
        return paths.covered(relative, [f"**/{glob}"]) or ("." in pattern and pattern in relative)
    if tool.patterns == "wild":
        glob = re.sub(r"\*+", "**", glob)
    anywhere = tool.patterns != "glob" and tool.name != "phpstan" and "/" not in glob.rstrip("/")
    return paths.covered(path, [paths.join(folder, f"**/{glob}" if anywhere else glob.lstrip("/"))])


@cache
def _as_glob(pattern: str) -> str:
    """Extended globs such as `@(js|ts)` become braces."""
    return re.sub(
        r"([@+?])\(([^()]*)\)", lambda m: f"{{{m[2].replace('|', ',')},{'' if m[1] == '?' else '/'}}}", pattern
    )


def _search(pattern: str, relative: str) -> bool:
    if re.search(_RISKY, pattern) or max(len(re.findall(r"[*+]", arm)) for arm in pattern.split("|")) > _MOST_WILDCARDS:
        raise Unverified(f"the exclusion {pattern[:60]} is too intricate to try on each file; list plain paths")
    try:
        return any(re.search(pattern, text) for text in (relative, f"/{relative}"))
    except re.error:
        return pattern in relative
