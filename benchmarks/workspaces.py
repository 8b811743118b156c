"""Generates a monorepo of any size: the three ecosystems in turn, each package released once and needing a sibling."""

import json
import subprocess
from pathlib import Path

_IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0")
_SOURCES = 6


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    call = ["git", *_IDENTITY, *arguments]
    return subprocess.run(call, cwd=folder, input=stdin, capture_output=True, text=True, check=True).stdout


def _composer(name: str, sibling: str | None) -> tuple[str, dict[str, str]]:
    needs = {f"acme/{sibling}": "^1.0"} if sibling else {}
    manifest = {"name": f"acme/{name}", "require": needs, "autoload": {"psr-4": {f"{name}\\": "src/"}}}
    manifest["scripts"] = {"test": "phpunit", "mutation": "infection --with-uncovered"}
    files = {f"src/Part{n}.php": f"<?php\n\nnamespace {name};\n\nfinal class Part{n} {{}}\n" for n in range(_SOURCES)}
    return f"acme/{name}", files | {"composer.json": json.dumps(manifest), "infection.json5": "{minMsi: 90}\n"}


def _python(name: str, sibling: str | None) -> tuple[str, dict[str, str]]:
    needs = json.dumps([f"{sibling}>=1"] if sibling else [])
    manifest = f'[project]\nname = "{name}"\nversion = "1.0.0"\ndependencies = {needs}\n'
    files = {f"src/{name}/part{n}.py": f'NAME = "{name}.{n}"\n' for n in range(_SOURCES)}
    return name, files | {"pyproject.toml": f"{manifest}\n[tool.coverage.report]\nfail_under = 90\n"}


def _npm(name: str, sibling: str | None) -> tuple[str, dict[str, str]]:
    needs = {sibling: "^1.0.0"} if sibling else {}
    manifest = {"name": name, "version": "1.0.0", "dependencies": needs, "scripts": {"test": "c8 node --test"}}
    files = {f"src/part{n}.js": f"export const name = '{name}.{n}';\n" for n in range(_SOURCES)}
    return name, files | {"package.json": json.dumps(manifest), ".c8rc.json": '{"check-coverage": true, "lines": 90}'}


def generate(folder: Path, count: int) -> Path:
    kinds, names = (_composer, _python, _npm), []
    for number in range(count):
        name, files = kinds[number % 3](f"p{number}", f"p{number - 3}" if number > 2 else None)
        files |= {"README.md": f"# {name}\n", "CHANGELOG.md": f"## Unreleased\n\n## 1.0.0\n\n- First {name}.\n"}
        names.append(name)
        for path, text in files.items():
            file = folder / "packages" / f"p{number}" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    (folder / "LICENSE").write_text("MIT\n")
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Release")
    git(folder, "update-ref", "--stdin", stdin="".join(f"create refs/tags/{name}@1.0.0 HEAD\n" for name in names))
    (folder / "README.md").write_text("# Generated\n")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Go on")
    git(folder, "gc", "--quiet")
    return folder
