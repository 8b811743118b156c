"""The line that a finding about a setting should point at."""

from audit.formats.documents import Syntax, read_document
from audit.formats.positions import KeyPath, ini_keys, json_keys, toml_keys
from audit.formats.sharing import parsed_once
from audit.formats.text import decode_text


@parsed_once
def read_lines(data: bytes, syntax: Syntax) -> dict[KeyPath, int]:
    """The line of every key and list item."""
    read_document(data, syntax)
    text = decode_text(data)
    if syntax == "yaml":
        from audit.formats.yaml_events import parse_yaml

        return parse_yaml(text)[1].lines
    if syntax == "neon":
        from audit.formats.neon import parse_neon

        return parse_neon(text)[1].lines
    return {"toml": toml_keys, "ini": ini_keys}.get(syntax, json_keys)(text).lines


def nearest_line(lines: dict[KeyPath, int], keys: KeyPath) -> int | None:
    """The line of a key or, where it is absent, of the innermost table around it."""
    return next((lines[keys[:size]] for size in range(len(keys), 0, -1) if keys[:size] in lines), None)
