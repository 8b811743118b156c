"""The ancestors of a class, and the members that they give it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from audit.readers.python_names.model import Scope
from audit.views.names.python.standard import class_names
from audit.views.names.python.values import Class, Given, Instance, Standard, Values, Variable, substituted

if TYPE_CHECKING:
    from audit.views.names.python.inference import Inference

_MOST_ANCESTORS = 100
_EMPTY_BASES = ("typing.Generic", "typing.Protocol", "builtins.object")
_STANDING_FOR = {"typing.TypedDict": "builtins.dict", "typing.NamedTuple": "builtins.tuple"}
_PLAIN_DECORATORS = ("dataclass", "final", "total_ordering", "unique", "runtime_checkable", "deprecated")
_PLAIN_MARKERS = ("skip", "skipIf", "skipif", "skipUnless", "parametrize", "usefixtures", "patch", "filterwarnings")
_HOOKS = ("__getattr__", "__getattribute__")


class Family(NamedTuple):
    ancestors: dict[Class, Given]
    """The class itself comes first, and each before its bases."""
    foreign: list[str]
    """The bases from the standard library."""
    names: frozenset[str]
    is_open: bool

    @property
    def is_enum(self) -> bool:
        return any(base.startswith("enum.") for base in self.foreign)

    def may_have(self, name: str) -> bool:
        if self.is_open or name in self.names:
            return True
        if name.startswith("_") and any(base != "abc.ABC" or name.startswith("_abc") for base in self.foreign):
            return True
        return name.startswith("_") and name[name.rfind("__") :] in self.names


def family_of(inference: "Inference", start: Class | Standard, arguments: tuple[Values, ...]) -> Family:
    ancestors, foreign, names, is_open = dict[Class, Given](), list[str](), set[str](), False
    pending: list[object] = [Instance(start, arguments)]
    for _ in range(_MOST_ANCESTORS):
        if not pending:
            break
        if not isinstance(each := pending.pop(), Instance):
            is_open = True
        elif isinstance(each.of, Class):
            scope = inference.scope(each.of)
            given = tuple(zip(_parameters(inference, each.of), each.arguments, strict=False))
            ancestors[each.of] = ancestors.pop(each.of, given)
            names.update(scope.bindings, scope.fields)
            is_open = is_open or _is_dynamic(inference, each.of.path, scope)
            pending += reversed([value for base in _bases(inference, each.of) for value in substituted(base, given)])
        elif each.of.name not in _EMPTY_BASES:
            foreign.append(each.of.name)
            known = class_names(_STANDING_FOR.get(each.of.name, each.of.name))
            names.update(known or ())
            is_open = is_open or known is None
    return Family(ancestors, foreign, frozenset(names), is_open or bool(pending))


def _bases(inference: "Inference", of: Class) -> Iterator[Values]:
    for base in inference.scope(of).bases:
        if base.form != "keyword" and inference.standard_name(of.path, base) != "builtins.object":
            yield inference.allowed(of.path, base) or (None,)


def _parameters(inference: "Inference", of: Class) -> list[str]:
    header = inference.scope(Class(of.path, inference.scope(of).parent))
    if header.name == "[]":
        return list(header.bindings)
    bases = [value for base in _bases(inference, of) for value in base if isinstance(value, Instance)]
    stated = [base for base in bases if isinstance(base.of, Standard) and base.of.name in _EMPTY_BASES]
    arguments = [argument for base in stated or bases for argument in base.arguments]
    names = [next((each.name for each in argument if isinstance(each, Variable)), "") for argument in arguments]
    return names if stated else list(dict.fromkeys(filter(None, names)))


def _is_dynamic(inference: "Inference", path: str, scope: Scope) -> bool:
    if "dynamic" in scope.marks or any(hook in scope.bindings for hook in _HOOKS):
        return True
    metaclasses = (base.parts[0] for base in scope.bases if base[:2] == ("keyword", "metaclass"))
    if any(inference.standard_name(path, metaclass) != "abc.ABCMeta" for metaclass in metaclasses):
        return True
    for decorator in scope.decorators:
        maker = decorator.parts[0] if decorator.form == "call" else decorator
        name = inference.standard_name(path, maker).rpartition(".")[2]
        if name not in _PLAIN_DECORATORS and maker.text not in _PLAIN_MARKERS and ".mark." not in maker.spelling:
            return True
    return False
