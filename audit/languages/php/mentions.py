"""The qualified names in a PHP file: a quick text search for them, and the uses that need them to exist."""

import re
from collections.abc import Iterator

from audit.formats.text import decode_text
from audit.languages.php.facts import short_name
from audit.languages.php.names.uses import Use, read_uses
from audit.languages.sibling_uses import shipped_code
from audit.views.derived import derived
from audit.views.package import PackageView

_PROBES = (
    "_exists",
    *(rf"{word}(?<!\w{word})" for word in ("defined", "is_callable", "isInstalled", "willBeAvailable")),
)
"""Each starts with plain text, which is found many times faster than one of several words."""
# PHP loads no class for these, or the code works without an instance of it.
_HARMLESS = r"(?:instanceof\s++|catch\s*+\([^)]*|#\[.*|[?|]\s*+)\\?(?:\w++\\)*{0}\b|\b{0}(?:::class|\s*+\|(?!\|))"


def read_mentions(data: bytes) -> tuple[str, ...]:
    """The qualified names in `use` statements, and those that are written with a leading backslash."""
    text = decode_text(data)
    names = re.findall(r"use (?:function )?(\w++(?:\\\w++)++)", text)
    names += re.findall(r"\\(?<![\w\\]\\)(\w++(?:\\\w++)++)", text)
    for prefix, group in re.findall(r"use \\?([\w\\]++)\{([^{}]*+)\}", text):
        names += (prefix + name for name in re.findall(r"(?:^|,)\s*+([\w\\]++)", group))
    return tuple(dict.fromkeys(names))


@derived
def mentions(package: PackageView) -> dict[str, list[str]]:
    """Maps each qualified name to the shipped files that mention it."""
    found: dict[str, list[str]] = {}
    for path, names in package.tree.survey(read_mentions, shipped_code(package)):
        for name in names if isinstance(names, tuple) else ():
            found.setdefault(name, []).append(path)
    return found


def read_probed(data: bytes) -> frozenset[str]:
    """The words in the arguments of `class_exists` and its like."""
    text = decode_text(data)
    found = (arguments for probe in _PROBES for arguments in re.findall(rf"{probe}\s*+\(([^;{{]*+)", text))
    return frozenset(word for arguments in found for word in re.findall(r"(\w++)(?:::class|['\"])", arguments))


@derived
def probed(package: PackageView) -> set[str]:
    """The short names whose existence any shipped file checks. Such a check often guards another file."""
    surveyed = package.tree.survey(read_probed, shipped_code(package))
    return {word for _, words in surveyed if isinstance(words, frozenset) for word in words}


def needed_names(package: PackageView, path: str) -> Iterator[Use]:
    """The uses of classes and imported functions that fail if the name does not exist."""
    lines = decode_text(package.tree.read(path)).split("\n")
    for use in package.tree.facts(read_uses, path):
        if use.kind == "class" or (use.kind == "function" and use.exact):
            word, line = short_name(use.name), lines[use.line - 1]
            harmless = re.search(_HARMLESS.format(re.escape(word)), line[:500])
            if re.search(rf"\b{re.escape(word)}\b", line) is None:
                harmless = re.search(r"instanceof|::class|catch|#\[", line)
            if not harmless and word not in probed(package) and not line.lstrip().startswith("use function"):
                yield use
