"""The code that a script can reach, and a fingerprint of what that code computes.

A module is cut into its top-level definitions, and a definition reaches those that it names. The
fingerprint leaves out what cannot change a result: comments, docstrings, layout, the annotations
of functions, and the wording of messages.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from mindgloss.core.errors import InputError

ON_IMPORT = "<on import>"  # the name given to statements that run for their side effects
MESSAGES = {"blaming", "console.print", "warnings.warn"}  # calls whose first argument is only shown


class Definition(NamedTuple):
    """One top-level statement."""

    text: str  # its syntax tree, written out
    uses: set[str]  # what it imports, as dotted names, and its plain names, as `module:name`


class _WithoutWording(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_docstring = isinstance(node.value, ast.Constant)
        return None if is_docstring else self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        if isinstance(node.exc, ast.Call):
            node.exc = node.exc.func
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name | ast.Attribute) and ast.unparse(node.func) in MESSAGES:
            node.args = node.args[1:]
        return self.generic_visit(node)


def _written(node: object) -> str:
    """Like `ast.dump`, but without empty fields, in which the versions of Python differ."""
    if isinstance(node, list):
        return f"[{','.join(map(_written, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [f"{name}={_written(value)}" for name, value in ast.iter_fields(node) if value not in (None, [])]
    return f"{type(node).__name__}({','.join(fields)})"


def _imports(node: ast.AST, package: str) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted name that it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield alias.asname or alias.name.partition(".")[0], alias.name
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            yield alias.asname or alias.name, f"{module}.{alias.name}"


def _names(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _defined_by(statement: ast.stmt, own_names: set[str]) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        # One of our own decorators may register the definition, which is then used without its name.
        registered = any(_names(decorator) & own_names for decorator in statement.decorator_list)
        return [statement.name, ON_IMPORT] if registered else [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [target.id for target in targets if isinstance(target, ast.Name)]
        if len(names) == len(targets):
            return names
    return [ON_IMPORT]


class Code:
    """The Python code in `packages`, a map from each top-level package's name to its folder."""

    def __init__(self, packages: Mapping[str, Path]) -> None:
        self.packages = packages
        self._files: dict[str, Path | None] = {}
        self._modules: dict[str, dict[str, list[Definition]]] = {}

    def file(self, module: str) -> Path | None:
        """The file of a dotted name, if that is a module of these packages."""
        top, *parts = module.split(".")
        if top not in self.packages or not all(part.isidentifier() for part in parts):
            return None
        if module not in self._files:
            place = self.packages[top].joinpath(*parts)
            files = [place / "__init__.py", place.with_suffix(".py")]
            self._files[module] = next((file for file in files if file.is_file()), None)
        return self._files[module]

    def reached(self, starts: Iterable[str], skipped: Iterable[str] = ()) -> set[tuple[str, str]]:
        """The (module, name) of each definition that the dotted names `starts` lead to.

        The search does not enter the dotted names in `skipped`.
        """
        found: set[tuple[str, str]] = set()
        visited, waiting = set(skipped), list(starts)
        while waiting:
            dotted = waiting.pop()
            if dotted in visited:
                continue
            visited.add(dotted)
            for module, name in self._meant_by(dotted):
                found.add((module, name))
                waiting += [used for definition in self._read(module)[name] for used in definition.uses]
        return found

    def fingerprint(self, reached: Iterable[tuple[str, str]]) -> str:
        """A hash of the definitions that `reached` gave."""
        texts = [f"{name} {d.text}" for module, name in reached for d in self._read(module)[name]]
        return hashlib.sha256("\n".join(sorted(texts)).encode()).hexdigest()[:24]

    def _meant_by(self, dotted: str) -> Iterator[tuple[str, str]]:
        if ":" in dotted:
            module, name = dotted.split(":")
            if name in self._read(module):  # else it is a local or a built-in name
                yield module, name
            return
        module, _, name = dotted.rpartition(".")
        if self.file(dotted):
            module, name = dotted, "*"
        if not self.file(module):
            return
        definitions = self._read(module)
        if name in definitions:
            yield module, name
        elif name == "*" or "__getattr__" in definitions:
            yield from ((module, each) for each in definitions)
        while module:
            if self.file(module):
                yield module, ON_IMPORT
            module = module.rpartition(".")[0]

    def _read(self, module: str) -> dict[str, list[Definition]]:
        if module not in self._modules:
            self._modules[module] = self._definitions(module)
        return self._modules[module]

    def _definitions(self, module: str) -> dict[str, list[Definition]]:
        file = self.file(module)
        assert file is not None
        try:
            tree = ast.parse(file.read_bytes())
        except SyntaxError as fault:
            raise InputError(f"{file}, line {fault.lineno}: {fault.msg}") from None
        package = module if file.name == "__init__.py" else module.rpartition(".")[0]
        mentioned = _names(tree)
        definitions: dict[str, list[Definition]] = defaultdict(list, {ON_IMPORT: []})
        own_names: set[str] = set()
        for statement in _WithoutWording().visit(tree).body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                for name, target in _imports(statement, package):
                    definitions[name].append(Definition(target, {target}))
                    if name not in mentioned:
                        definitions[ON_IMPORT].append(Definition(target, {target}))
                    if target.partition(".")[0] in self.packages:
                        own_names.add(name)
                continue
            uses = {f"{module}:{name}" for name in _names(statement)}
            for node in ast.walk(statement):
                uses.update(target for _, target in _imports(node, package))
                if isinstance(node, ast.Constant) and "." in str(node.value) and self.file(str(node.value)):
                    uses.add(str(node.value))  # a module that is imported by its name
            names = _defined_by(statement, own_names)
            for name in names:
                definitions[name].append(Definition(_written(statement), uses))
            if isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Assign):
                own_names.update(names)
        return dict(definitions)
