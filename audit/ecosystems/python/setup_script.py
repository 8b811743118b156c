"""Reads the literal arguments of `setup()` and a `__version__` from Python files, without running them."""

import re
from contextlib import suppress
from typing import Any

from audit.formats.text import decode_text

_VERSION = re.compile(r"""(?mi)^(?:__version__|version)\s*(?::[^=\n]+)?=\s*(?:\w+\s*=\s*)?['"]v?([^'"\s]+)['"]""")


def read_version(data: bytes) -> str | None:
    match = _VERSION.search(decode_text(data))
    return match[1] if match else None


def read_setup_call(data: bytes) -> dict[str, Any] | None:
    """The keyword arguments of `setup()`, with None for a computed value. None if the file does not call `setup`.

    Raises Malformed if the file is not valid Python.
    """
    import ast

    from audit.languages.python.build_scripts import parse_module

    if not re.search(r"\b(?:setuptools|distutils|skbuild)\b", decode_text(data)):
        return None
    module = parse_module(data)
    constants = {
        target.id: statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }
    for call in ast.walk(module):
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "setup":
            arguments: dict[str, Any] = {}
            for keyword in call.keywords:
                value = constants.get(keyword.value.id) if isinstance(keyword.value, ast.Name) else keyword.value
                arguments[keyword.arg or "**"] = None
                with suppress(ValueError, TypeError):
                    literal = ast.literal_eval(value) if value else None
                    arguments[keyword.arg or "**"] = list(literal) if isinstance(literal, tuple) else literal
            return arguments
    return None


def read_version_sources(data: bytes) -> tuple[str, ...]:
    """The endings of the paths from which a script may take its version: files that it names, modules that it imports.

    Empty if `setup()` gets no version, or one that the script puts together from parts.
    """
    text = decode_text(data)
    if not re.search(r"(?m)(?:\bversion=|[(,]\s*version *= *)[\w.]+(?:\[[^\]\n]*\]|\([^\n]*\))? *(?:[,)]|\r?$)", text):
        return ()
    files = re.findall(r"""['"](?:\./)?((?:[\w./-]*/)?(?:\w+\.py|(?i:version)(?:\.txt)?))['"]""", text)
    imports = re.findall(r"(?m)^\s*from ([\w.]+) import .*\b(?:__version__|VERSION)\b", text)
    imports += re.findall(r"\bversion\s*=\s*(\w[\w.]*)\.__version__\b", text)
    return (
        *(file for file in files if file != "setup.py"),
        *(module.replace(".", "/") + end for module in imports for end in (".py", "/__init__.py")),
    )
