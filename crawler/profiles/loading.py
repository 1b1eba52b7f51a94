"""Finding a profile by name or path, and resolving what it extends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crawler.model.errors import BadInput
from crawler.model.profile import Profile, Settings, merged
from crawler.profiles.mistakes import Mistake, listed, printable, quoted, suggestion
from crawler.profiles.rules import check_combinations, checked_settings
from crawler.profiles.toml_file import read_toml

LONGEST_CHAIN = 20

_HERE = Path(__file__).parent


def load_profile(name_or_path: str) -> tuple[str, Profile]:
    """The short name of a built-in profile or a file, and the profile with all that it extends."""
    path, _, profile = _load(name_or_path)
    return printable(path.stem), profile


def built_in_profiles() -> dict[str, str]:
    """The description of each built-in profile, by name."""
    return {name: load_profile(name)[1].description for name in built_in_paths()}


def profile_text(name_or_path: str) -> str:
    """The TOML of a valid profile. A built-in one is followed by the keys that it leaves unset, as comments."""
    path, text, _ = _load(name_or_path)
    if path in built_in_paths().values():
        own = {line.partition(" = ")[0].partition(".")[0] for line in text.splitlines() if line}
        hints = (_HERE / "starter.toml").read_text(encoding="utf-8").splitlines()
        text += "\n" + "\n".join(line for line in hints if line.removeprefix("# ").partition(" = ")[0] not in own)
    return text.rstrip("\n") + "\n"


def _load(name_or_path: str) -> tuple[Path, str, Profile]:
    with blaming("profile"):
        path = _find(name_or_path, Path())
    text, settings = resolved(path, ())
    profile = Profile().with_settings(settings)
    with blaming(str(path)):
        check_combinations(profile)
    return path, text, profile


def resolved(path: Path, extending: tuple[Path, ...]) -> tuple[str, Settings]:
    """The file's text, and its settings laid over those of the profile that it extends."""
    chain = (*extending, path)
    with blaming(str(path)):
        text, data = read_toml(path)
        if not data:
            raise Mistake('sets nothing. Save it with at least one key, like extends = "article".')
        settings = checked_settings(data)
    if not (name := settings.pop("extends", "").strip()):
        return text, settings
    with blaming(f"{path}: extends"):
        # A linked file extends what lies beside the file itself.
        parent = _find(name, (path.resolve() if path.is_symlink() else path).parent)
        if any(parent.samefile(child) for child in chain):
            circle = " -> ".join(printable(file.name) for file in (*chain, parent))
            raise Mistake(f"these profiles extend each other in a circle: {circle}. Take one extends out.")
        if len(chain) >= LONGEST_CHAIN:
            raise Mistake(f"more than {LONGEST_CHAIN} profiles extend one another. Merge some of them.")
    return text, merged(resolved(parent, chain)[1] | {"description": ""}, settings)


def built_in_paths() -> dict[str, Path]:
    packaged = _HERE / "built_in"
    folder = packaged if packaged.is_dir() else _HERE.parents[1] / "profiles"  # a wheel, or a checkout
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def _find(name: str, folder: Path) -> Path:
    """A built-in name wins over a file, so that a command means the same in every folder."""
    built_in = built_in_paths()
    if name in built_in:
        return built_in[name]
    # Unlike Path's methods, these do not raise for an unknown ~user or a name that no file can have.
    path = folder / os.path.expanduser(name.replace("\0", "\ufffd"))  # noqa: PTH111
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110
        return path
    beside = path.parent.glob("*.toml*") if Path(name).name and os.path.isdir(path.parent) else []  # noqa: PTH112
    files = [str(Path(name).with_name(file.name)) for file in beside]
    fix = f"{suggestion(name, [*built_in, *files])}Name a TOML file, or one of {listed(built_in, 'and')}."
    place = f" in {printable(str(folder))}" if folder != Path() and not Path(name).is_absolute() else ""
    raise Mistake(f"{quoted(name)} is neither a built-in profile nor a file{place}. {fix}")


@contextmanager
def blaming(label: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise BadInput(f"{printable(label)}: {mistake}") from None
