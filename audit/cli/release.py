"""Judge whether packages may be released from the current commit. Nothing is ever pushed."""

from argparse import ArgumentParser, Namespace

from audit.cli.options import add_report_options, add_workspace_options, request_from
from audit.cli.outputs import Outputs
from audit.engine.releasing import release
from audit.model import Mode, Refused


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("packages", nargs="*", metavar="PACKAGE[@VERSION]", help="released together")
    parser.add_argument("--pending", action="store_true", help="every package whose version has no tag yet")
    parser.add_argument("--at", metavar="REV", help="judge this commit and not HEAD")
    parser.add_argument("--tag", action="store_true", help="create the annotated tags if the verdict is READY")
    add_workspace_options(parser)
    add_report_options(parser)


def run(arguments: Namespace) -> int:
    if arguments.packages and arguments.pending:
        raise Refused("Name packages or give --pending, not both.")
    outputs = Outputs(arguments)
    request = request_from(arguments)._replace(
        mode=Mode.RELEASE, packages=tuple(arguments.packages), pending=arguments.pending, at=arguments.at
    )
    return outputs.deliver(release(request, arguments.tag))
