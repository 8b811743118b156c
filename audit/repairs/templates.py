"""Adds a missing required file from the policy's templates."""

import re
from collections.abc import Iterator

from audit import paths
from audit.model import Finding, Skipped
from audit.readers.text import decode_text, encode_like
from audit.repairs import Edit
from audit.views import PackageView
from audit.views.templates import templates_for


def copy_templates(package: PackageView, finding: Finding) -> Iterator[Edit]:
    if finding.path != package.folder:
        raise Skipped("what exists is never overwritten")
    for name, data in templates_for(package.workspace, finding.subject).items():
        # `${name}` and `{{name}}` are for a shell or another template engine.
        text, count = re.subn(r"(?<![${])\{name\}", lambda _: package.name, decode_text(data))
        filled = encode_like(data, text) if count else data
        yield Edit(paths.join(package.folder, name), None, filled, "copied from the templates")
