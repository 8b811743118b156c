"""A quick text search of a script file, to decide whether the slower analysis of its commands is needed."""

import re
from typing import NamedTuple

from audit.formats.text import decode_text


class Mentions(NamedTuple):
    flags: tuple[str, ...]
    """Every long option in the file, such as `--min-msi`."""
    pairs: tuple[str, ...]
    """Each requested program, paired with each option on its line, as in `psalm -c`."""
    files: tuple[str, ...]
    """Words that may be the path of a script or of an included Makefile."""


def read_mentions(data: bytes, programs: tuple[str, ...]) -> Mentions:
    flags, pairs, files = set[str](), set[str](), set[str]()
    for line in set(re.sub(r"\\\n|\n(?=\s*+['\"]?-[-\w])", " ", decode_text(data)).split("\n")):
        named = [program for program in programs if program in line]
        if not (named or "-" in line or "/" in line or "." in line or "COVERAGE_RCFILE" in line):
            continue
        words = set(re.findall(r"[\w./-]+", " ".join(set(line.split()))))
        flags |= {word for word in words if word.startswith("--") or word == "COVERAGE_RCFILE"}
        pairs |= {f"{program} {word}" for program in named for word in words if word[0] == "-" or word == "run"}
        files |= {word.lstrip("/") for word in words if re.search(r"\.(sh|bash|mk)$|/[\w-]+$", word)}
    return Mentions(tuple(sorted(flags)), tuple(sorted(pairs)), tuple(sorted(files)))


def read_lines(data: bytes) -> frozenset[str]:
    """The distinct lines of a script, without comments. An option or a YAML list is on one line with its values."""
    text = re.sub(r"\\\n|\n *+- (?![\w-]++:)", " ", decode_text(data).replace("\r", ""))
    lines = set(re.sub(r"""(--[\w-]++['", \t]*+)\n""", r"\1 ", text).split("\n"))
    return frozenset(line for line in map(str.strip, lines) if not line.startswith(("#", ";")))
