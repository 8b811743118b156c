"""Adds a missing required file from the policy's templates."""

from collections.abc import Iterator

from audit import paths
from audit.model import Finding, Skipped
from audit.readers.template_parts import with_name
from audit.readers.text import decode_text, encode_like
from audit.repairs import Edit
from audit.views import PackageView
from audit.views.templates import templates_for


def copy_templates(package: PackageView, finding: Finding) -> Iterator[Edit]:
    if finding.path != package.folder:
        raise Skipped("what exists is never overwritten")
    for name, data in templates_for(package.workspace, finding.subject).items():
        written = decode_text(data)
        text = with_name(written, package.name)
        filled = data if text == written else encode_like(data, text)
        yield Edit(paths.join(package.folder, name), None, filled, "copied from the templates")
