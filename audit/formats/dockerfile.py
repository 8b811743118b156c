"""The commands that a Dockerfile runs while it builds an image."""

import json
import re
import shlex
from contextlib import suppress

from audit.formats.steps import Step, Variable
from audit.formats.text import decode_text

_INSTRUCTION = re.compile(r"(?im)^[ \t]*+(?:ONBUILD[ \t]++)?(RUN|ENV|ARG)[ \t]++((?:.*\\\n)*+.*)")
_HEREDOC = r"""(?:(?:ba)?sh\s+(?:-\w+\s+)?)?<<-?["']?(\w+)["']?(?:\s+(?:ba)?sh\b.*)?\s*"""


def read_dockerfile(data: bytes) -> tuple[Step, ...]:
    """Each `RUN`, with the values that `ARG` and `ENV` have given to variables by then."""
    # Docker drops a comment or an empty line even in the middle of an instruction.
    lines, continued = [], False
    for line in decode_text(data).split("\n"):
        is_blank = line.strip()[:1] in ("", "#")
        continued = continued if is_blank else line.rstrip().endswith("\\")
        lines.append(("\\" if continued else "") if is_blank else line.rstrip())
    text, steps, variables = "\n".join(lines), [], dict[str, Variable]()
    number, position = 1, 0
    while match := _INSTRUCTION.search(text, position):
        number += text.count("\n", position, match.start())
        body, first, position = match[2], number, match.end()
        if match[1].upper() != "RUN":
            pairs = re.findall(r"""(?<!\S)(\w++)=("[^"]*+"|'[^']*+'|\S*+)""", body) or re.findall(
                r"^(\w+)\s+(.*)", body
            )
            variables |= {name: Variable(name, value.strip("\"'"), number) for name, value in pairs}
        else:
            body = re.sub(r"\A(?:--\S++|[\s\\])++", lambda flags: "\\\n" * flags[0].count("\n"), body)
            if heredoc := re.fullmatch(_HEREDOC, body.lstrip("\\\n")):
                closing = re.compile(rf"(?m)^\s*?{heredoc[1]}$").search(text, position)
                position, first = closing.start() if closing else len(text), number + body.count("\n")
                body = text[match.end() : position]
            with suppress(ValueError, TypeError, RecursionError):
                body = shlex.join(json.loads(body)) if body.startswith("[") else body
            steps.append(Step(body, first, variables=tuple(variables.values())))
        number += text.count("\n", match.start(), position)
    return tuple(steps)
