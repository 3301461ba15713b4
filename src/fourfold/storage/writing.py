"""Writing an output file safely."""

import os
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path

from fourfold.errors import InputError
from fourfold.wording import quote


def target_of(path: str | os.PathLike[str], inputs: Sequence[str]) -> Path:
    target = Path(os.path.expanduser(path)).resolve()  # Path.expanduser fails on a name such as ~draft.html
    files = ("/dev/stdin" if os.path.basename(file) == "-" else file for file in inputs)
    if target.exists() and any(os.path.exists(file) and target.samefile(file) for file in files):
        raise InputError(f"{quote(path)} is the input, and would be overwritten. Choose another name.")
    return target


def write_whole(target: Path, pieces: Iterable[bytes]) -> None:
    """The file is replaced in one step, so a failure leaves what was there before."""
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.writelines(pieces)
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(target)) from error
    finally:
        draft.unlink(missing_ok=True)
