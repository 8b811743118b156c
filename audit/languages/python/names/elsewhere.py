"""Searches other files for an attribute that a class or module lacks: in a subclass, or assigned from outside."""

import re
from collections.abc import Iterator

from audit.git.snapshot import Snapshot
from audit.languages.python.names.classes import family_of
from audit.languages.python.names.inference import Inference
from audit.languages.python.names.values import Class, Instance, Module, Standard, Subclass, Super, Value, settled
from audit.languages.syntax import source_of
from audit.model import Unverified
from audit.views.derived import derived


@derived
def text_in(tree: Snapshot, path: str) -> bytes:
    """A file's source, or nothing if it is too large to read. Code that needs such a file reports it."""
    try:
        return source_of(tree.read(path))
    except Unverified:
        return b""


def _files(inference: Inference, around: str, word: str, pattern: str) -> Iterator[str]:
    codebase, needle, shape = inference.codebase, word.encode(), re.compile(pattern.encode())
    texts = ((path, text_in(codebase.tree, path)) for path in codebase.files_around(around))
    return (path for path, text in texts if needle in text and shape.search(text))


def class_of(value: Value | None) -> Class | Standard | None:
    value = value.instance if isinstance(value, Subclass) else value
    return value.of if isinstance(value, Instance | Super) else value if isinstance(value, Class) else None


def is_assigned(inference: Inference, holder: Value, name: str, user: str) -> bool:
    """Whether any file assigns `holder.name`, or the using or declaring file sets computed attributes on it."""
    subject = class_of(holder) or holder
    home = subject.path if isinstance(subject, Class | Module) else user
    stores = [(path, "") for path in dict.fromkeys((user, home))]
    stores += [(path, name) for path in _files(inference, home, name, rf"""{name}(?:['"],|\s*[:,]|\s*=[^=])""")]
    for path, attribute in stores:
        for target in inference.codebase.program(path).stores.get(attribute, ()):
            for value in settled(inference.values(path, target)):
                if value is None and attribute and not isinstance(subject, Standard | Module):
                    return True
                if value is not None and _are_related(inference, class_of(value) or value, subject):
                    return True
    return False


def _are_related(inference: Inference, one: Value, other: Value) -> bool:
    if isinstance(one, Class) and isinstance(other, Class):
        return one in family_of(inference, other).ancestors or other in family_of(inference, one).ancestors
    return one == other


def may_be_member(inference: Inference, near: Class | Standard, name: str) -> bool:
    """Whether any file's text may declare the name. This quick search usually avoids parsing subclasses."""
    pattern = rf"""(?:def|class|as) {name}\b|{name}\s*[:=,'"]"""
    return any(_files(inference, near.path if isinstance(near, Class) else "", name, pattern))


def subclasses(inference: Inference, base: Class | Standard) -> Iterator[Class]:
    found: list[Class | Standard] = [base]
    for parent in found:
        name = inference.scope(parent).name if isinstance(parent, Class) else parent.name.rpartition(".")[2]
        pattern = rf"""{name}(?: as |\b[\w\s.,=\[\]'"|]*+\):|(?<== {name})\n)"""
        for path in _files(inference, parent.path if isinstance(parent, Class) else "", name, pattern):
            for index, scope in inference.codebase.program(path).scopes.items():
                if scope.bases and (each := Class(path, index)) not in found:
                    family = family_of(inference, each)
                    if parent in family.ancestors or (isinstance(parent, Standard) and parent.name in family.foreign):
                        found.append(each)
                        yield each
