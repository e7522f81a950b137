"""Reading text and JSON within the limits, and writing files whole or not at all."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError, blaming, needs_extra

T = TypeVar("T")
StrPath = str | os.PathLike[str]
Document = dict[str, Any]


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RoomgraphError('not UTF-8 text; save it as UTF-8 (in a spreadsheet: Save As, "CSV UTF-8")') from None


def read_text(path: Path) -> str:
    limits.check(path.stat().st_size, limits.TEXT_BYTES, "bytes of text")
    return decode(path.read_bytes())


def parse_json(text: str) -> Any:
    try:
        data = json.loads(text)
        if "\\ud" in text or "\\uD" in text:  # half of a surrogate pair could never be written out again
            json.dumps(data, ensure_ascii=False).encode()
        return data
    except RecursionError:
        raise RoomgraphError("JSON is nested past the limit of about 1,000 levels") from None
    except ValueError as error:
        cause = f"not valid JSON, or cut short ({error})" if text.strip() else "the file is empty"
        raise RoomgraphError(cause) from None


def parse_yaml(text: str) -> Any:
    with needs_extra("formats"):
        import yaml
    try:
        data, *others = [own for own in yaml.safe_load_all(text) if own is not None] or [None]
        if others:
            raise RoomgraphError(f"it holds {len(others) + 1} YAML documents, parted by ---; give one of them")
        limits.check(_expanded(data, {}), 100 * len(text) + 1, "values, with its aliases written out,")
        return data
    except RoomgraphError:
        raise
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise RoomgraphError(f"not valid YAML: {' '.join(str(error).split())[:200]}") from None


def _expanded(data: Any, known: dict[int, int]) -> int:
    """How many values there are. A few lines of YAML can name the same list a billion times."""
    if not isinstance(data, dict | list | tuple):
        return 1
    if id(data) not in known:
        known[id(data)] = 1 + sum(_expanded(own, known) for own in (data.values() if isinstance(data, dict) else data))
    return known[id(data)]


def parse_lines(text: str) -> Iterator[Any]:
    """The JSON document on each line that holds something."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            with blaming(f"line {number}"):
                data = parse_json(line)
            yield data


def read_json(path: Path) -> Any:
    return parse_json(read_text(path))


def numbered_lines(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The lines of a JSONL stream that hold something, one in memory at a time."""
    for number, line in enumerate(iter(lambda: stream.readline(limits.TEXT_BYTES + 1), b""), 1):
        limits.check(len(line), limits.TEXT_BYTES, "bytes in a line")
        if line.strip():
            yield number, line


def convert(data: object, kind: type[T], strict: bool = True) -> T:
    """Check plain data against a type. Unless `strict`, "1.5" is a number and 17.0 an integer."""
    try:
        return msgspec.convert(data, kind, strict=strict)
    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
        raise RoomgraphError(str(error).replace("`$.", "`")) from None


def upgrade(data: object, name: str, migrations: Sequence[Callable[[Document], Document]]) -> Document:
    """A stored document in the newest version of the format `name`. Each migration leads on by one, from version 1.

    A document that is not ours, or that a later release wrote, is refused.
    """
    newest = len(migrations) + 1
    if not isinstance(data, dict) or data.get("format") != name:
        raise RoomgraphError(f'not a {name} file: it lacks "format": "{name}"')
    if data.get("version") not in range(1, newest + 1):
        raise RoomgraphError(
            f"it has {name} format version {data.get('version')}, and this release reads up to version {newest}; "
            "a newer version needs a newer roomgraph"
        )
    for migrate in migrations[int(data["version"]) - 1 :]:
        data = migrate(data)
    return data | {"version": newest}


@contextmanager
def replacing(path: StrPath, swapping: Callable[[], AbstractContextManager[None]] = nullcontext) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once the block has finished, within `swapping`."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device can't be swapped
            with Path(path).open("wb") as stream:
                yield stream
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with swapping():
            draft.replace(target)
    except OSError:
        with blaming(path):
            raise
    finally:
        if draft.exists():
            draft.unlink()


def write(path: StrPath, content: bytes | str) -> None:
    with replacing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def pretty_json(data: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(data), indent=1) + b"\n"


def write_json(path: StrPath, data: object) -> None:
    write(path, pretty_json(data))


def stamp(path: Path) -> tuple[int, ...]:
    """What changes whenever the file does. It is empty while there is none."""
    try:
        stat = path.stat()
    except OSError:
        return ()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def remove_drafts(folder: Path, pattern: str) -> None:
    """What `replacing` left behind when it was killed, for the files whose names match."""
    for draft in folder.glob(f".{pattern}.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink(missing_ok=True)
