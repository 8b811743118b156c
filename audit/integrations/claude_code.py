"""The Stop hook's entry in a project's Claude Code settings."""

import json
from pathlib import Path
from typing import Any

from audit.atomic import write_atomically
from audit.model import Refused
from audit.readers.text import decode_text, encode_like

SETTINGS = ".claude/settings.json"

# A hook that runs out of time does not block, so it gets more than a gate does.
_HOOK = {"type": "command", "command": "package-audit hook stop", "timeout": 3600}


def install(root: Path) -> None:
    settings = _read(root / SETTINGS)
    groups = settings["hooks"]["Stop"]
    if not any(_is_ours(hook) for group in groups for hook in group["hooks"]):
        groups.append({"hooks": [_HOOK]})
        _write(root / SETTINGS, settings)


def uninstall(root: Path) -> bool:
    """Whether it was there."""
    settings = _read(root / SETTINGS)
    groups = settings["hooks"]["Stop"]
    holders = [group for group in groups if any(map(_is_ours, group["hooks"]))]
    for group in holders:
        group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
        if not group["hooks"]:
            groups.remove(group)
    if holders:
        _write(root / SETTINGS, settings)
    return bool(holders)


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and str(_HOOK["command"]) in str(hook.get("command"))


def _read(file: Path) -> Any:
    try:
        settings = json.loads(decode_text(file.read_bytes()).strip() or "{}") if file.exists() else {}
        groups = settings.setdefault("hooks", {}).setdefault("Stop", [])
        if not isinstance(groups, list) or not all(isinstance(group.get("hooks"), list) for group in groups):
            raise ValueError("hooks.Stop is no list of groups of hooks")
    except (ValueError, RecursionError, AttributeError) as error:
        cause = error if isinstance(error, ValueError) else "it is not laid out as settings are"
        raise Refused(f"{file} was left as it is: {cause}. Repair it, and run again.") from None
    return settings


def _write(file: Path, settings: Any) -> None:
    file.parent.mkdir(exist_ok=True)
    original = file.read_bytes() if file.exists() else b""
    write_atomically(file, encode_like(original, json.dumps(settings, indent=2, ensure_ascii=False) + "\n"))
