"""Temporary copies of what Polars cannot scan in place: pipes, gzip, and text that is not UTF-8."""

import codecs
import errno
import gzip
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

from fourfold.errors import InputError
from fourfold.wording import quote

HEAD_BYTES = 1 << 20
_UNDECODED = re.compile("[\ud800-\udfff]")  # from a name that is not UTF-8, which Polars cannot open
# What Excel and Windows write. Among all encodings, a few short labels would fit almost any.
_ENCODINGS = ["utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]


class Spool:
    """A file's bytes at a path that can be read more than once. Copies go in `folder`."""

    def __init__(self, source: str | IO[Any], folder: Path) -> None:
        self.folder = folder
        self.notes: list[str] = []
        self.recoded = False
        if not isinstance(source, str):
            self.name, self.path = str(getattr(source, "name", "the stream")), self._copy(source)
        elif source == "-":
            self.name, self.path = "standard input", self._copy(sys.stdin.buffer)
        elif Path(source).is_file() and not _UNDECODED.search(os.path.abspath(source)):
            self.name, self.path = source, Path(source).absolute()
        else:
            with open(source, "rb") as pipe:
                self.name, self.path = source, self._copy(pipe)
        if self.head(2) == b"\x1f\x8b":
            with gzip.open(self.path) as packed:
                self.path = self._copy(packed)

    def head(self, size: int = HEAD_BYTES) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def new_path(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder)) / "copy"

    def open_text(self) -> IO[str]:
        return self.path.open(encoding="utf-8-sig", newline="")

    def to_utf8(self, encoding: str | None = None, *, whole: bool = False) -> None:
        """Recode text that is not UTF-8, judging by its start unless `whole`."""
        if self.recoded:
            return
        if encoding is None:
            foreign = self._first_foreign_block(whole)
            if foreign is None:
                return
            encoding = self._detect(foreign)
        try:
            with self.path.open(encoding=encoding, newline="") as text:
                self.path = self._copy(text)
        except LookupError:
            raise InputError(f"`encoding=` names no known text encoding: {quote(encoding)}.") from None
        except UnicodeError:
            raise InputError(
                f"{quote(self.name)} is not {encoding} text. Name its encoding with `encoding=`."
            ) from None
        self.recoded = True

    def _first_foreign_block(self, whole: bool) -> bytes | None:
        decoder = codecs.getincrementaldecoder("utf-8")()
        with self.path.open("rb") as file:
            while block := file.read(HEAD_BYTES):
                try:
                    decoder.decode(block)
                except UnicodeDecodeError:
                    return block
                if not whole:
                    break
        return None

    def _detect(self, sample: bytes) -> str:
        from charset_normalizer import from_bytes

        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
        fitting = [name for match in matches for name in match.could_be_from_charset]
        if not fitting:
            raise InputError(
                f"{quote(self.name)} is not Parquet, Arrow, a workbook or UTF-8 text. If it is other text, "
                "name its encoding with `encoding=`."
            )
        # A few accents among ASCII fit several code pages equally, and Western files are the commonest.
        encoding = "cp1252" if "cp1252" in fitting else fitting[0]
        if not encoding.startswith("utf"):
            self.notes.append(f"The text was read as {encoding}. If names look wrong, set `encoding=`.")
        return encoding

    def _copy(self, stream: Any) -> Path:
        path = self.new_path()
        is_text = isinstance(stream.read(0), str)
        try:
            with path.open("w", encoding="utf-8", newline="") if is_text else path.open("wb") as copy:
                shutil.copyfileobj(stream, copy, HEAD_BYTES)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise InputError(
                f"There is no room in {quote(self.folder.parent)} for a temporary copy of the input. "
                "Set TMPDIR to a folder that has some."
            ) from error
        return path
