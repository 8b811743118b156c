"""Follows scripts, targets, sessions and CI jobs down to the programs that they run."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count, pairwise
from typing import Any, NamedTuple

from audit.formats import paths
from audit.formats.shell import Command, conditions, lost_statuses, split_shell
from audit.formats.steps import Sense, Step, Term
from audit.model import Unverified
from audit.pipelines.files import script_blobs, script_file
from audit.pipelines.launchers import apply_builtin, moved_to, program_name, relayed_commands, unwrap
from audit.pipelines.runners import (
    FILES,
    RUNNERS,
    folder_options,
    member_globs,
    package_scripts,
    runner_arguments,
    without_member_options,
)
from audit.pipelines.words import Variables, Word, expand, fill, fill_make, made_words, option, placed
from audit.views.package import RepositoryView

_MOST_STEPS = 50_000
_MOST_LEVELS = 25
_SETUP_COMMAND = r"(?:(?:python3? -m |uv )?pip3? install|mkdir) [^;&|\n]*+\n?"
_VALUED = r"-[dWX]|--(exclude|ignore|skip-env|hook-stage|require|import|env-file)"
_SHELLS = ("sh", "bash", "dash", "zsh", "source", ".")
_TOP = Word("/", "", 0)


class Link(NamedTuple):
    """A script, target, session or job on the way to a command."""

    kind: str
    path: str
    name: str


class Invocation(NamedTuple):
    program: str
    words: tuple[Word, ...]
    """The program's arguments."""
    folder: str
    path: str
    line: int
    via: tuple[Link, ...]
    """The chain of scripts that leads to the program, starting with the outermost."""
    lost: str
    """The construct that hides the program's failure from the outermost script, such as `|| true`, if any."""
    variables: Variables
    lost_at: tuple[str, int] | None = None
    """The path and line of the command whose failure is hidden: this one, or a command that calls it."""
    terms: tuple[Term, ...] = ()
    """What decides whether and how the command runs, from the outermost script inwards."""
    order: int = 0
    """Rises from one command to the next."""
    followed: bool = False
    """Whether the command only starts other commands, which were found too."""

    @property
    def in_ci(self) -> bool:
        return self.via[0].kind in ("github", "gitlab")


class Commands(NamedTuple):
    by_program: dict[str, list[Invocation]]
    unread: list[Unverified]
    files: set[str]


class _Context(NamedTuple):
    folder: str
    variables: Variables
    via: tuple[Link, ...] = ()
    lost: str = ""
    depth: int = 0
    made: Sequence[Word] = ()
    lost_at: tuple[str, int] | None = None
    terms: tuple[Term, ...] = ()

    def under(self, terms: Sequence[Term], path: str) -> "_Context":
        """Adds terms that a file states, with the variables in their values filled in."""
        filled = (
            term._replace(value=fill(Word(term.value, path, 0), self.variables).text, path=path) for term in terms
        )
        return self._replace(terms=(*self.terms, *filled)) if terms else self

    def losing(self, lost: str, path: str, line: int) -> "_Context":
        return self._replace(lost=lost, lost_at=(path, line)) if lost and not self.lost else self


def _options(key: str, words: Sequence[Word], line: int) -> list[Term]:
    """A term for each option of a launcher or a runner, with the word that may be its value."""
    texts = [*(word.text for word in words), "-"]
    pairs = (pair for pair in pairwise(texts) if re.match(r"--?\w", pair[0]))
    valued = (f"{name}={value}" if re.fullmatch(_VALUED, name) else name for name, value in pairs)
    return [Term(key, text, Sense.UNWANTED, line) for text in valued]


def _passed_on(variables: Variables) -> frozenset[tuple[str, str]]:
    """The variables that a program can act on: all but the matrix itself and labels that join its values."""
    cell = "|".join(re.escape(word.text) for name, word in variables.items() if name.startswith("matrix."))
    label = rf"(?:{cell})(?:[-_](?:{cell})){{1,5}}"
    return frozenset(
        (name, word.text)
        for name, word in variables.items()
        if not name.startswith("matrix.") and not (cell and re.fullmatch(label, word.text))
    )


_QUESTIONS: dict[str, Callable[..., Any]] = {
    "script": lambda repository, kind, path: script_blobs(repository.tree, kind, path),
    "file": lambda repository, path: repository.tree.is_file(path),
    "find": lambda repository, folder, names: repository.tree.find(folder, names),
    "packages": lambda repository: [(package.folder, package.name) for package in repository.present.packages],
}


class Trail(NamedTuple):
    """The commands that a walk found, and each repository lookup with its result, to validate a cached walk."""

    found: Commands
    answers: dict[tuple[Any, ...], Any]

    def holds_for(self, repository: RepositoryView) -> bool:
        with suppress(Unverified):
            return all(_QUESTIONS[name](repository, *rest) == was for (name, *rest), was in self.answers.items())
        return False


class Walk:
    def __init__(self, repository: RepositoryView) -> None:
        self._repository, self._steps = repository, 0
        self._answers: dict[tuple[Any, ...], Any] = {}
        self.found = Commands({}, [], set())
        self._followed: set[object] = set()
        self._order = count()

    def start(self, folder: str, entries: Sequence[tuple[str, str]]) -> Trail:
        context = _Context(folder, dict.fromkeys(("GITHUB_WORKSPACE", "CI_PROJECT_DIR"), _TOP))
        for kind, path in entries:
            self.scripts(kind, path, None, context)
        return Trail(self.found, self._answers)

    def _ask(self, *question: Any) -> Any:
        """Look something up in the repository, and record the result. Every read of the walk must use this."""
        if question not in self._answers:
            self._answers[question] = _QUESTIONS[question[0]](self._repository, *question[1:])
        return self._answers[question]

    def scripts(
        self, kind: str, path: str, names: Sequence[str] | None, context: _Context, extra: Sequence[Word] = ()
    ) -> bool:
        """Follow the named scripts of a file, or all for None. Returns whether the file has any of them."""
        try:
            self._ask("script", kind, path)
            file = script_file(self._repository.tree, kind, path)
        except Unverified as cause:
            self.found.unread.append(cause)
            return False
        chosen = [
            name
            for wanted in (["*"] if names is None else names)
            for name in (fnmatch.filter(file.scripts, wanted) if "*" in wanted else [wanted])
            if name in file.scripts
        ]
        if kind == "tox" and context.via and (names is None or (names and not chosen)):
            # Hundreds of jobs may each name an environment that only has the shared commands. Without names,
            # each cell of a job's matrix leads to all environments.
            caller = context.via[0].path if names else context.via
            key = (path, caller, context.lost, _passed_on(context.variables), tuple(one[:2] for one in context.terms))
            if key in self._followed:
                return True
            chosen = chosen or [name for name in ("testenv", "env_run_base") if name in file.scripts]
            self._followed.add(key)
        entered = False
        for name in chosen:
            source, script = file.scripts[name]
            if (link := Link(kind, source, name)) in context.via or not self._may_go_on(context, path):
                continue
            entered = True
            terms = [term for term in script.terms if self._applies(term, context.folder, named=names is not None)]
            inner = context._replace(via=(*context.via, link), depth=context.depth + 1).under(terms, source)
            self.scripts(kind, path, script.needs, inner, extra if kind == "make" else ())
            self.found.files.add(source)
            for step in (step for step in script.steps if not re.fullmatch(_SETUP_COMMAND, step.text)):
                variables = {**file.defaults, **context.variables, **file.variables}
                self._step(step, source, inner._replace(variables=variables), extra)
        return entered

    def _applies(self, term: Term, folder: str, named: bool) -> bool:
        """Make skips a target only if its file exists, and a runner's list of defaults counts only without names."""
        if term.key == "target file":
            return bool(self._ask("file", paths.join(folder, term.value)))
        return not (named and term.key in ("env_list", "sessions"))

    def _may_go_on(self, context: _Context, path: str) -> bool:
        self._steps += 1
        if self._steps < _MOST_STEPS and context.depth < _MOST_LEVELS:
            return True
        if not self.found.unread:
            self.found.unread.append(
                Unverified(f"the scripts in {path} call each other too often to follow; simplify them")
            )
        return False

    def _step(self, step: Step, path: str, context: _Context, extra: Sequence[Word]) -> None:
        kind, text, variables, used = context.via[-1].kind, step.text, dict(context.variables), list[Word]()
        for name, value, line in step.variables:
            variables[name] = fill(Word(value, path, line), variables)
        if kind == "make":
            variables |= {
                word.text.partition("=")[0]: word._replace(text=word.text.partition("=")[2]) for word in extra
            }
            known = {"MAKE": _TOP._replace(text="make"), "CURDIR": _TOP._replace(text=f"/{context.folder}")}
            text, extra = fill_make(text, known | variables, used).lstrip("@"), ()
        elif kind == "shell":
            variables |= {str(number): word for number, word in enumerate(extra, 1)}
            variables["@"] = (extra[-1] if extra else _TOP)._replace(text=" ".join(word.text for word in extra))
            extra = ()
        folder = moved_to(context.folder, fill(Word(step.folder, path, step.line), variables).text)
        context = context._replace(folder=folder, variables=variables).losing(step.lost, path, step.line)
        context = context.under(step.terms, path)
        self._shell(Word(text, path, step.line), step.stops, context._replace(made=made_words(step.text, used)), extra)

    def _shell(self, script: Word, stops: bool, context: _Context, extra: Sequence[Word] = ()) -> None:
        commands, folders, variables = split_shell(script.text), [context.folder], dict(context.variables)
        for command, lost, guards in zip(
            commands, lost_statuses(commands, stops), conditions(commands, stops), strict=True
        ):
            if command.words[0][0] in ("echo", "printf", "}") and not command.redirects:
                continue
            place = Word("", script.path, script.line + command.words[0][1])
            terms = [Term("if", guard, Sense.UNWANTED, place.line) for guard in guards]
            guarded = context.under(terms, place.path)
            if captured := re.fullmatch(r'(?s)\w+="?\$\((?!\()(.*)\)"?', " ".join(command.texts)):
                here = place._replace(text=captured[1])
                inner = guarded._replace(folder=folders[-1], variables=variables, depth=context.depth + 1)
                if "*" not in inner.folder and self._may_go_on(inner, script.path):
                    self._shell(here, False, inner.losing(lost, here.path, here.line))
            written = (placed(Word(text, script.path, script.line + n), context.made) for text, n in command.words)
            words = [part for word in written for part in expand(word, variables)]
            if command.redirects or command.then == "(":
                self._side_effects(command, place, guarded._replace(folder=folders[-1]))
            if not words or command.then == "(" or apply_builtin(words, folders, variables):
                continue
            whole = [*words, *(extra if command is commands[-1] else ())]
            words, own, moves = unwrap(whole)
            if not words:
                variables = variables | own
                continue
            inner = guarded._replace(variables=variables | own if own else variables)
            inner = inner.losing(lost, place.path, place.line)
            launcher = whole[: len(whole) - len(words)]
            inner = inner.under(_options("launcher", launcher, place.line), place.path)
            named = [word.text for word in launcher[-2:]] in (["hatch", "run"], ["pdm", "run"], ["pixi", "run"])
            if named and self._call("poe", [words[0]._replace(text=words[0].text.split(":")[-1]), *words[1:]], inner):
                continue
            for folder in self._folders(moved_to(folders[-1], *moves)):
                self._run(words, place, inner._replace(folder=folder))

    def _side_effects(self, command: Command, place: Word, context: _Context) -> None:
        """Records a function's definition as the command `function`, and redirections as the command `>`."""
        program, texts = (
            ("function", command.texts) if command.then == "(" else (">", [*command.redirects, *command.texts])
        )
        self._record(program, [place._replace(text=text) for text in texts], place, context, False)

    def _record(self, program: str, words: Sequence[Word], place: Word, context: _Context, followed: bool) -> None:
        how = (context.via, context.lost, context.variables, context.lost_at, context.terms, next(self._order))
        run = Invocation(program, tuple(words), context.folder, place.path, place.line, *how, followed)
        self.found.by_program.setdefault(program, []).append(run)

    def _folders(self, pattern: str) -> list[str]:
        """The folder itself or, if it has wildcards, the folder of each package that matches."""
        if "*" not in pattern and "{" not in pattern:
            return [pattern]
        return [folder for folder, _ in self._ask("packages") if pattern == "**" or paths.matches(folder, [pattern])]

    def _run(self, words: list[Word], place: Word, context: _Context) -> None:
        program, arguments = program_name(words[0].text), words[1:]
        before = arguments[: next((at for at, word in enumerate(arguments) if word.text == "--"), None)]
        if (scripts := package_scripts(RUNNERS.get(program, ""))) and program in scripts.program_runners:
            # These pass on whatever follows the script's name.
            before = arguments[: len(arguments) - len(runner_arguments(RUNNERS[program], arguments)[1])]
        is_runner = program in RUNNERS or program in ("turbo", "nx", "lerna", "concurrently", "npm-run-all", "run-s")
        terms = _options(f"{program} options", before, place.line) if is_runner else []
        if program == "nx" and any(word.text == "affected" for word in arguments):
            terms.append(Term("nx options", "affected", Sense.UNWANTED, place.line))
        if RUNNERS.get(program) == "pre-commit" and {"-a", "--all-files"}.isdisjoint(word.text for word in arguments):
            terms.append(Term(f"{program} options", "staged files only", Sense.UNWANTED, place.line))
        if program == "uses" and arguments and not arguments[0].text.startswith("./"):
            given = (word.text for word in arguments[1:] if not re.match(r"(\S*version|command|arguments)=", word.text))
            terms = [Term("with", text, line=place.line) for text in given]
        followed = self._follow(program, words, place, context.under(terms, place.path))
        is_script = (
            not followed
            and re.search("[./]", words[0].text)
            and self._ask("file", moved_to(context.folder, words[0].text))
        )
        if is_script:
            context = context.under([Term("file", moved_to(context.folder, words[0].text))], place.path)
        self._record(program, arguments, place, context, followed)

    def _follow(self, program: str, words: list[Word], place: Word, context: _Context) -> bool:
        """Follows a command that starts others. Returns whether it found what the command starts."""
        first, arguments, kind = words[0].text, words[1:], context.via[-1].kind
        deeper = context._replace(depth=context.depth + 1)
        if (own := package_scripts(kind)) and own.call_prefix and first.startswith(own.call_prefix):
            named = words[0]._replace(text=first.removeprefix(own.call_prefix))
            return self._call(kind, [named, *arguments], context) or self._call(kind, arguments, context)
        if program == "uses" and arguments and arguments[0].text.startswith("./"):
            return self._local_action(arguments, context)
        if (relayed := relayed_commands(program, arguments)) and self._may_go_on(context, place.path):
            for text in relayed:
                self._shell(place._replace(text=text), True, deeper)
            return True
        if program in RUNNERS:
            called = package_scripts(RUNNERS[program])
            binary = place if called and program in called.program_runners else None
            return self._call(RUNNERS[program], arguments, context, binary)
        if program in _SHELLS and self._may_go_on(context, place.path):
            flags = "".join(word.text for word in arguments[:2] if re.fullmatch(r"-[a-z]+", word.text))
            operands = [word for index, word in enumerate(arguments) if index > 1 or not word.text.startswith("-")]
            if operands and "c" in flags:
                self._shell(operands[0], "e" in flags, deeper)
                return True
            found = bool(operands) and "n" not in flags and self._file(operands, context)
            # The variables and functions that a sourced file leaves behind are not followed.
            return found and program not in ("source", ".")
        return "/" in first and not re.search(r"\.(php|py|[cm]?[jt]s|phar)$", first) and self._file(words, context)

    def _local_action(self, words: list[Word], context: _Context) -> bool:
        """Follows a composite action, a reusable workflow or an included pipeline, with its inputs as variables."""
        target = paths.join("", words[0].text)
        path = self._ask("find", "", (target, f"{target}/action.yml", f"{target}/action.yaml"))
        given = ((word, *word.text.partition("=")) for word in words[1:])
        inputs = {f"inputs.{name}": word._replace(text=value) for word, name, _, value in given}
        inner = context._replace(folder="", variables={**context.variables, **inputs})
        kind = "gitlab" if context.via[-1].kind == "gitlab" else "github"
        return bool(path) and self.scripts(kind, path, None, inner)

    def _file(self, words: list[Word], context: _Context) -> bool:
        path = moved_to(context.folder, words[0].text)
        return bool(self._ask("file", path)) and self.scripts("shell", path, None, context, words[1:])

    def _members(self, globs: list[str], start: str) -> list[str]:
        """The folders of the workspace members that the globs select. The root is no member of its own workspace."""
        refused = [glob[1:] for glob in globs if glob.startswith("!")]
        found = [
            folder
            for folder, name in self._ask("packages")
            if any(paths.matches(text, globs) for text in (name, folder))
            and not any(paths.matches(text, refused) for text in (name, folder))
        ]
        return [folder for folder in found if folder != start or "**" not in globs] or found

    def _call(self, kind: str, words: list[Word], context: _Context, binary: Word | None = None) -> bool:
        """Follow a call such as `make x`. If `binary` gives the call's place, an unknown name is run as a program."""
        moved = option(words, *folder_options(kind))
        named = option(words, "-f", "--file") if kind == "make" else None
        names, extra = runner_arguments(kind, words)
        own = words[: len(words) - len(extra)] if binary else words
        extra = extra if binary else without_member_options(kind, extra)
        folders = self._members(globs, context.folder) if (globs := member_globs(kind, own)) else []
        if globs and not folders:
            return False
        runs_program = not folders or any(word.text == "exec" for word in own)
        called = False
        for folder in folders or self._folders(moved_to(context.folder, moved.text if moved else "")):
            inner = context._replace(folder=folder)
            path = self._ask("find", folder, (named.text,) if named else FILES[kind])
            if path and self.scripts(kind, path, names, inner, [word for word in extra if word.text != "--"]):
                called = True
            elif binary and names and runs_program and self._may_go_on(context, binary.path):
                command = unwrap([binary._replace(text=names[0]), *extra])[0] or [binary._replace(text=names[0])]
                self._run(command, binary, inner._replace(depth=context.depth + 1))
                called = True
        return called
