"""Write docs/reference.md from the docstrings of the public names: python scripts/make_reference.py"""

import inspect
import re
from pathlib import Path

import roomgraph
from roomgraph.core.lazy import lazy

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
IN_MODULES = {
    "export.dumps": roomgraph.export.dumps,
    "export.export": roomgraph.export.export,
    "view.plan.figure": roomgraph.view.plan.figure,
}


def prose(thing):
    """Its docstring, with the indented sections as lists."""
    text = re.sub(r"\n {8}", " ", inspect.getdoc(thing))
    text = re.sub(r"(?m)^(Args|Attributes|Raises):$", r"*\1*\n", text)
    return re.sub(r"(?m)^ {4}(\w+):", r"- `\1`:", text)


def call(name, function):
    """Its parameters and defaults. The types are in the source, for editors and type checkers."""
    given = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def members(name, kind):
    for member in sorted(dir(kind)):
        value = getattr(kind, member)
        if member.startswith("_") or kind is roomgraph.Model or issubclass(kind, Exception):
            continue
        if isinstance(value, lazy):
            continue
        if isinstance(value, property):
            yield f"#### `{name}.{member}`\n\n{prose(value)}"
        elif inspect.isroutine(value):
            yield f"#### {call(f'{name}.{member}', value)}\n\n{prose(value)}"


def page():
    public = {name: getattr(roomgraph, name) for name in roomgraph.__all__} | IN_MODULES
    functions, classes, aliases = [], [], []
    for name, value in public.items():
        if inspect.isfunction(value):
            functions.append(f"### {call(name, value)}\n\n{prose(value)}")
        elif inspect.isclass(value):
            classes += [f"### `{name}`\n\n{prose(value)}", *members(name, value)]
        elif not inspect.ismodule(value) and not name.startswith("_"):
            meaning = re.sub(r"\b(typing|roomgraph[a-z.]*)\.", "", str(value))
            aliases.append(f"- `{name}` is `{meaning}`")
    head = "# API reference\n\nEvery name is in `roomgraph`. `python scripts/make_reference.py` makes this page."
    parts = [head, "## Functions", *functions, "## Classes", *classes, "## Type aliases", "\n".join(aliases)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
