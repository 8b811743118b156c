"""The line that a finding about a setting should point at."""

from functools import lru_cache

from audit.formats.documents import SMALL, Syntax, read_document
from audit.formats.positions import KeyPath, ini_keys, json_keys, toml_keys
from audit.formats.text import decode_text


def read_lines(data: bytes, syntax: Syntax) -> dict[KeyPath, int]:
    """The line of every key and list item. Callers share the result."""
    return (_read_once if len(data) < SMALL else _read)(data, syntax)


def _read(data: bytes, syntax: Syntax) -> dict[KeyPath, int]:
    read_document(data, syntax)
    text = decode_text(data)
    if syntax == "yaml":
        from audit.formats.yaml_events import parse_yaml

        return parse_yaml(text)[1].lines
    if syntax == "neon":
        from audit.formats.neon import parse_neon

        return parse_neon(text)[1].lines
    return {"toml": toml_keys, "ini": ini_keys}.get(syntax, json_keys)(text).lines


_read_once = lru_cache(maxsize=16)(_read)


def nearest_line(lines: dict[KeyPath, int], keys: KeyPath) -> int | None:
    """The line of a key or, where it is absent, of the innermost table around it."""
    return next((lines[keys[:size]] for size in range(len(keys), 0, -1) if keys[:size] in lines), None)
