"""What an author says about a change."""

import re

_FILLERS = frozenset(["default", "k", "m", "g", "is", "use", "the", "of", "to", "for", "in", "s", "ms"])
_ABOUT_DOCUMENTS = (
    r"(?i)\W*docs?(?:\([^)]*\))?[:\]]|(?:\S+ ){1,6}(?:readme(?:\.md)?|docs|documentation)\W*(?:\d+\))?(?:\n|\Z)"
)


class Description:
    """Compares words, so that `MAX_RETRIES`, `maxRetries` and "max retry" are one."""

    def __init__(self, text: str) -> None:
        # What a template says in comments or offers unticked, the author did not say.
        self.text = re.sub(r"(?m)<!--(?s:.*?)(?:-->|\Z)|^[ \t]*+[-*+] \[ \].*|^[\w-]+-[bB]y: .*", " ", text)
        self.identifiers = {word for word in re.findall(r"\w+", self.text) if re.search(r"[a-z][A-Z]|[^_]_[^_]", word)}
        self.phrase = f" {' '.join(words_of(self.text))} "
        self.words = {*self.phrase.split(), *(_stem(word) for word in re.findall(r"[^\W_]+", self.text.lower()))}

    @property
    def claims_documents(self) -> bool:
        """Whether its title presents the change as one of documents."""
        return re.match(_ABOUT_DOCUMENTS, self.text.lstrip()) is not None

    def names(self, name: str) -> bool:
        words = words_of(name)
        return bool(words) and (f" {' '.join(words)} " in self.phrase or "".join(words) in self.words)

    def covers(self, name: str) -> bool:
        """Whether it has the telling words of a name, in any order."""
        words = {*words_of(name)} - _FILLERS
        return self.names(name) or (bool(words) and words <= self.words)


def words_of(text: str) -> list[str]:
    return [_stem(word.lower()) for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", text)]


def _stem(word: str) -> str:
    return re.sub(r"(?<=..[^s])s\Z", "", re.sub(r"ies\Z", "y", word))
