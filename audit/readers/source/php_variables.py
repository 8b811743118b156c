"""What the variables of one PHP function may hold, read from top to bottom."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

Value = tuple[str | int, ...] | None
"""Each thing that an expression may be: a class, or the result of the use with that index. None if it may be any."""

_MOST_CHOICES = 12


def either(*values: Value) -> Value:
    choices = tuple(dict.fromkeys(choice for value in values for choice in value or ()))
    return None if None in values or len(choices) > _MOST_CHOICES else choices


class Frame:
    """`home` is the class that `$this` and `self` stand for, and `outer` is the function around a closure."""

    def __init__(self, home: str | None = None, body: "Node | None" = None, outer: "Frame | None" = None) -> None:
        self.home, self._body = home, body
        self._variables: dict[str, Value] = dict(outer._variables) if outer else {}
        self._variables["$this"] = (home,) if home else None
        self._annotated: dict[str, Value] = {}
        self._tested: dict[str, list[tuple[Value, int]]] = {}
        self.narrowed: dict[str, Value] = dict(outer.narrowed) if outer else {}
        """By their text, what other expressions were assigned or tested for, beyond their declared type."""

    def value(self, variable: str, offset: int) -> Value:
        tested = [value for value, end in self._tested.get(variable, ()) if offset < end]
        return either(*tested) if tested and not self._variables.get(variable) else self._variables.get(variable)

    def test(self, target: str, value: Value, condition: "Node") -> None:
        """An `instanceof`, which tells the class of an otherwise unknown variable in the code that it guards."""
        earlier = self._tested.get(target, [])
        self.assign(target, value)
        ends = (end for _, end in earlier if condition.start_byte < end)
        self._tested[target] = [*earlier, (value, max([_guarded_until(condition), *ends]))]

    def always_runs(self, expression: "Node") -> bool:
        statement = expression.parent
        return bool(statement and statement.type == "expression_statement" and statement.parent == self._body)

    def annotate(self, variable: str, value: Value) -> None:
        """A `@var` comment, which also overrules the assignment that follows it."""
        self._variables[variable] = self._annotated[variable] = value

    def assign(self, target: str, value: Value, surely: bool = False) -> None:
        """Unless it surely happens, the target may still hold what it did."""
        self._tested.pop(target, None)
        if not target.removeprefix("$").isidentifier():
            self.narrowed[target] = either(self.narrowed.get(target, ()), value)
        elif target in self._annotated:
            self._variables[target] = self._annotated.pop(target)
        else:
            self._variables[target] = value if surely else either(self._variables.get(target, ()), value)


def _guarded_until(condition: "Node") -> int:
    """The end of the code that runs only if a condition holds."""
    node = condition
    while (outer := node.parent) and (outer.type == "parenthesized_expression" or _is_conjunction(outer)):
        node = outer
    if outer and outer.type == "match_condition_list" and outer.named_child_count == 1 and outer.parent:
        return outer.parent.end_byte
    body = outer.child_by_field_name("body") if outer and outer.child_by_field_name("condition") == node else None
    return (body or node).end_byte


def _is_conjunction(node: "Node") -> bool:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return bool(operator and operator.type in ("&&", "and"))
