"""Searches the description of a change, such as the text of a pull request."""

import re

_FILLERS = frozenset(["default", "k", "m", "g", "is", "use", "the", "of", "to", "for", "in", "s", "ms"])
_ABOUT_DOCUMENTS = (
    r"(?i)\W*docs?(?:\([^)]*\))?[:\]]|(?:\S+ ){1,6}(?:readme(?:\.md)?|docs|documentation)\W*(?:\d+\))?(?:\n|\Z)"
)
_SWEEP = (
    r"\bCS\b|(?i:\A\W*style\b[(:\]]|[(\[](?:lint|format|formatting|style)[)\]]|\breformat|\bcod(?:e|ing)[ -]"
    r"(?:style|standards?|formatting)\b|\b(?:fix|apply|run)\w* (?:the )?(?:lint\w*|black|formatter|formatting)\b|"
    r"\b(?:prettier|eslint|biome|ruff|isort|pyupgrade|clang-(?:format|tidy)|cs-fixer|phpcs|rector|codemod)\b|"
    r"\b(?:unused|sort|type) imports\b)"
)
_UNITS = {
    "kb": (1000, 1024),
    "kib": (1024,),
    "mb": (1000**2, 1024**2),
    "mib": (1024**2,),
    "s": (1000,),
    "second": (1000,),
    "minute": (60, 60_000),
    "hour": (3600, 3_600_000),
}


class Description:
    """A description as a set of word stems, so that `MAX_RETRIES`, `maxRetries` and "max retry" all match."""

    def __init__(self, text: str) -> None:
        # HTML comments, unticked boxes and trailers come from templates and tools, not from the author.
        self.text = re.sub(r"(?m)<!--(?s:.*?)(?:-->|\Z)|^[ \t]*+[-*+] \[ \].*|^[\w-]+-[bB]y: .*", " ", text)
        self.identifiers = {word for word in re.findall(r"\w+", self.text) if re.search(r"[a-z][A-Z]|[^_]_[^_]", word)}
        self.title = self.text.lstrip().partition("\n")[0]
        self.identifiers.update(re.findall(r"`\$?(\w\w+)(?:\(\))?`", self.title))
        self.phrase = f" {' '.join(words_of(self.text))} "
        self.words = {*self.phrase.split(), *(_stem(word) for word in re.findall(r"[^\W_]+", self.text.lower()))}

    @property
    def claims_documents(self) -> bool:
        """Whether the title says that the change is about documentation."""
        return re.match(_ABOUT_DOCUMENTS, self.text.lstrip()) is not None

    @property
    def announces_sweep(self) -> bool:
        """Whether the title says that the change comes from running a formatter or a linter over the code."""
        return re.search(_SWEEP, self.title) is not None

    @property
    def mentions_sweep(self) -> bool:
        return re.search(_SWEEP, self.text) is not None

    @property
    def scopes(self) -> set[str]:
        """The scopes that the title starts with, as `mailer` for `[Mailer]` or `fix(mailer):`, without spaces."""
        head = re.match(r"(?:\s*\[[^\]]*\])+|\w+\(([^)]*)\)!?:", self.title)
        return (
            {"".join(words_of(scope)) for scope in re.split(r"[\],]", head[1] or head[0]) if scope} if head else set()
        )

    @property
    def amounts(self) -> set[str]:
        """The sizes and durations in the text, as the numbers that code would use: 8192 for "8 kB"."""
        found = re.findall(rf"\b(\d{{1,9}}) ?({'|'.join(_UNITS)})s?\b", self.text.lower())
        return {str(int(number) * factor) for number, unit in found for factor in _UNITS[unit]}

    def names(self, name: str) -> bool:
        words = words_of(name)
        return bool(words) and (f" {' '.join(words)} " in self.phrase or _stem("".join(words)) in self.words)

    def covers(self, name: str) -> bool:
        """Whether the text has all the significant words of a name, in any order."""
        words = {*words_of(name)} - _FILLERS
        return self.names(name) or (bool(words) and words <= self.words)


def words_of(text: str) -> list[str]:
    return [_stem(word.lower()) for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", text)]


def _stem(word: str) -> str:
    return re.sub(r"(?<=..[^s])s\Z", "", re.sub(r"ies\Z", "y", word))
