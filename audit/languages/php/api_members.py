"""Finds the changes to a PHP function, method, property or constant that break its callers or implementers."""

from collections.abc import Iterator
from typing import NamedTuple

from audit.languages.php.facts import KEYWORD_TYPES, Declaration, Parameter, Type, short_name
from audit.languages.php.lineage import lineage
from audit.views.package import PackageView

_VISIBILITIES = ("private", "protected", "public")
_SPLIT = {"bool": (("false",), ("true",)), "iterable": (("array",), ("Traversable",))}
_MAY_BE_CALLABLE = ("string", "array", "object")
# Callers name the optional parameters that come after this many, as in an attribute with dozens of options.
_MOST_POSITIONAL = 10


def is_internal(declared: Declaration) -> bool:
    return declared.tagged("internal", "psalm-internal", "experimental", "alpha")


def is_final(declared: Declaration) -> bool:
    return "final" in declared.modifiers or declared.kind == "enum" or declared.tagged("final")


def bound_to(declared: Declaration, names: dict[str, str]) -> Declaration:
    """The declaration with `self` and `static` in its types replaced by the class names in `names`."""

    def bound(written: Type) -> Type:
        return tuple(tuple(names.get(name, name) for name in part) for part in written)

    parameters = tuple(parameter._replace(type=bound(parameter.type)) for parameter in declared.parameters)
    return declared._replace(type=bound(declared.type), parameters=parameters)


class Comparison(NamedTuple):
    package: PackageView
    """The new release, whose class hierarchy decides which types are compatible."""
    old: Declaration
    new: Declaration
    holder: str = "object"
    extensible: bool = False
    owner_was_public: bool = True
    """False if the member's class was already internal, so that tagging the member as internal changes nothing."""

    def fault(self) -> str | None:
        """The first breaking change, as a phrase that follows the member's name, such as `became final`."""
        return next(self._faults(), None)

    def _faults(self) -> Iterator[str]:
        old, new = self.old, self.new
        gained, lost = set(new.modifiers) - set(old.modifiers), set(old.modifiers) - set(new.modifiers)
        if _VISIBILITIES.index(new.visibility) < _VISIBILITIES.index(old.visibility):
            yield f"went from {old.visibility} to {new.visibility}"
        if is_internal(new) and self.owner_was_public:
            yield "is now tagged as internal or experimental"
        if "static" in lost:
            yield "is no longer static"
        if "static" in gained and (old.kind == "property" or "abstract" in old.modifiers):
            yield "became static"
        if "final" in gained and self.extensible and not is_final(old):
            yield "became final"
        if old.kind == "property":
            yield from self._property_faults()
        elif old.kind in ("method", "function"):
            yield from self._caller_faults()
            if "abstract" in old.modifiers and self.extensible:
                yield from (f"{fault}, which breaks its implementations" for fault in self._implementer_faults())

    def _is_wider(self, inner: Type, outer: Type) -> bool:
        return _is_wider(self.package, inner, outer, self.holder)

    def _refuses(self, old: Type, new: Type) -> bool:
        # PHP accepts an int for a float even with strict types.
        return self._is_wider(old, (*new, ("int",)) if ("float",) in new else new)

    def _property_faults(self) -> Iterator[str]:
        old, new = self.old, self.new
        writable = _write_visibility(old) >= (1 if self.extensible else 2)
        if writable and _write_visibility(new) < _write_visibility(old):
            yield "became read-only"
        only_documented = any(not side.type and side.tagged("var") for side in (old, new))
        differs = self._is_wider(new.type, old.type) or (writable and self._refuses(old.type, new.type))
        if differs and not only_documented:
            yield f"changed its type {_change(old.type, new.type)}"

    def _caller_faults(self) -> Iterator[str]:
        old, new = self.old, self.new
        names, required = [parameter.name for parameter in old.parameters], _required(new)
        if required > _required(old):
            added = [parameter.name for parameter in new.parameters[:required] if parameter.name not in names]
            name = added[-1] if added and required > len(names) else new.parameters[required - 1].name
            yield f"now requires the parameter ${name}"
        places = {parameter.name: place for place, parameter in enumerate(new.parameters)}
        for place, before, after in self._pairs():
            # Adding a native type that the doc comment already stated rejects no call that was valid.
            documented = any(tag.name.endswith("param") and f"${before.name}" in tag.text for tag in old.tags)
            narrowed = self._refuses(before.type, after.type) and bool(before.type or not documented)
            moved = places.get(before.name, place) != place
            if moved and (narrowed or (before.type and before.type == after.type)):
                yield f"moved the parameter ${before.name} from position {place + 1} to {places[before.name] + 1}"
            if narrowed:
                yield f"changed the type of ${before.name} {_change(before.type, after.type)}"
            if after.by_reference and not before.by_reference:
                yield f"now takes ${after.name} by reference"
        yield from self._lost_parameters(places)
        gave_value = old.type not in ((("void",),), (("never",),))
        if gave_value and (new.type or not new.tagged("return")) and self._is_wider(new.type, old.type):
            yield f"changed its return type {_change(old.type, new.type)}"

    def _lost_parameters(self, places: dict[str, int]) -> Iterator[str]:
        """Removed parameters whose argument now goes to a later one. PHP accepts extra arguments at the end."""
        old = self.old.parameters
        for place, before in enumerate(old):
            if before.name not in places and place in (places.get(later.name) for later in old[place + 1 :]):
                yield f"lost the parameter ${before.name}"

    def _implementer_faults(self) -> Iterator[str]:
        old, new = self.old, self.new
        if len(new.parameters) > len(old.parameters) and not any(parameter.variadic for parameter in old.parameters):
            yield f"has the new parameter ${new.parameters[len(old.parameters)].name}"
        if _required(new) < _required(old):
            yield f"no longer requires the parameter ${old.parameters[_required(old) - 1].name}"
        for _, before, after in self._pairs():
            if self._is_wider(after.type, before.type):
                yield f"widened ${before.name} {_change(before.type, after.type)}"
        if (new.type and not old.type and old.name.lower() != "__tostring") or self._is_wider(old.type, new.type):
            yield f"changed its return type {_change(old.type, new.type)}"

    def _pairs(self) -> Iterator[tuple[int, Parameter, Parameter]]:
        """Each old parameter with the position and the new parameter that now receive its argument."""
        new = self.new.parameters
        places = {parameter.name: place for place, parameter in enumerate(new)}
        for place, before in enumerate(self.old.parameters):
            if before.default and place >= _MOST_POSITIONAL and before.name in places:
                yield places[before.name], before, new[places[before.name]]
            elif place < len(new) or (new and new[-1].variadic):
                yield place, before, new[min(place, len(new) - 1)]


def _change(old: Type, new: Type) -> str:
    in_full = _spelled(old) == _spelled(new)
    return f"from {_spelled(old, in_full)} to {_spelled(new, in_full)}"


def _required(declared: Declaration) -> int:
    places = enumerate(declared.parameters, 1)
    return max((place for place, parameter in places if not parameter.default and not parameter.variadic), default=0)


def _write_visibility(declared: Declaration) -> int:
    """The visibility needed to assign to a property, as an index into `_VISIBILITIES`."""
    if {"readonly", "private(set)"} & set(declared.modifiers):
        return 0
    return _VISIBILITIES.index("protected" if "protected(set)" in declared.modifiers else declared.visibility)


def _spelled(written: Type, in_full: bool = False) -> str:
    ordered = sorted(written, key=lambda names: names == ("null",))
    parts = ("&".join(name if in_full else short_name(name) for name in names) for names in ordered)
    return "|".join(parts) or "no type"


def _is_wider(package: PackageView, inner: Type, outer: Type, static: str = "object") -> bool:
    """Whether type `inner` certainly allows a value that `outer` rejects. `static` is the class that keyword means."""
    allowed = _alternatives(outer)
    return any(
        all(
            any(all(_excludes(package, name, bound, static) for name in names) for bound in bounds)
            for bounds in allowed
        )
        for names in _alternatives(inner)
    )


def _alternatives(written: Type) -> list[tuple[str, ...]]:
    return [part for names in written or (("mixed",),) for part in _SPLIT.get(names[0], (names,))]


def _excludes(package: PackageView, name: str, bound: str, static: str) -> bool:
    if name.lower() == bound.lower() or bound == "mixed" or name == "never" or "parent" in (name, bound):
        return False
    name = static if name == "static" else name
    if name in KEYWORD_TYPES:
        if name == "callable":
            return bound not in _MAY_BE_CALLABLE
        return name != bound and not (bound == "callable" and name in _MAY_BE_CALLABLE)
    if bound in KEYWORD_TYPES:
        return bound not in ("object", "callable")
    found, wanted = lineage(package, name), lineage(package, bound)
    if found is None:
        return False
    names = {bound.lower(), wanted.declared.name.lower() if wanted else ""}
    return not found.unknown and not names & {found.declared.name.lower(), *found.ancestors}
