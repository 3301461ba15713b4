"""ARFF, the format of Weka and OpenML."""

import csv
import re
from collections.abc import Iterable, Iterator

import arff
import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.names import Asked
from fourfold.inputs.spool import Spool
from fourfold.inputs.table import Table
from fourfold.wording import quote

_WORD = r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[^\s,{}'"]++)"""
_DECLARATION = re.compile(
    rf"@attribute\s+(?P<name>{_WORD})\s*"
    rf"(?:(?P<classes>\{{\s*{_WORD}(?:\s*,\s*{_WORD})*+\s*\}})|numeric|real|integer|string|date)",
    re.IGNORECASE,
)
_WEIGHT = re.compile(r",\s*\{[^{}]*\}$")
_CAUSES = {
    arff.BadNominalValue: "has a value that its @attribute does not list",
    arff.BadDataFormat: "does not have one value for each @attribute",
    arff.BadAttributeName: "repeats the name of an @attribute",
}


class Arff(Table):
    """The rows are copied to CSV, so that they need not fit in memory."""

    text = True

    def __init__(self, spool: Spool, asked: Asked) -> None:
        self.source, self._line_number, self._line = spool.name, 0, ""
        spool.to_utf8(whole=True)
        path = spool.new_path()
        with spool.open_text() as text, path.open("w", encoding="utf-8", newline="") as copy:
            try:
                content = arff.load(self._lines(text), return_type=arff.DENSE_GEN)
                names = [name for name, _ in content["attributes"]]
                writer = csv.writer(copy)
                writer.writerow(names)
                writer.writerows(content["data"])
            except (arff.ArffException, ValueError) as error:
                raise self._refusal(error) from None
        rows = pl.scan_csv(path, glob=False, schema=dict.fromkeys(names, pl.String))
        super().__init__(rows, asked, spool.name)

    def place(self, index: int) -> str:
        return f"data row {index + 1:,} of {quote(self.source)}"

    def _lines(self, text: Iterable[str]) -> Iterator[str]:
        """Numbers and dates are declared as text, since the library has no dates and truncates integers."""
        for number, line in enumerate(map(str.strip, text), 1):
            if line:
                self._line_number, self._line = number, line
            if line[:9].lower() == "@relation":
                yield "@relation rows"
            elif line[:10].lower() != "@attribute":
                yield line
            elif found := _DECLARATION.match(line):
                yield f"@attribute {found['name']} {found['classes'] or 'string'}"
            else:  # the library would take exponential time to reject a list of classes
                raise arff.BadAttributeType

    def _refusal(self, error: Exception) -> InputError:
        cause, remedy = _CAUSES.get(type(error), "is not valid ARFF"), ""
        if isinstance(error, arff.BadAttributeType):
            cause = "does not declare a numeric, nominal, string or date attribute"
            remedy = " Names and classes with spaces need quotes."
        elif isinstance(error, arff.BadLayout) and _WEIGHT.search(self._line):
            cause = "ends with a weight in braces"
            remedy = " Put the weights in an attribute of their own, and name it with `weight=`."
        place = f"Line {self._line_number:,} of {quote(self.source)}"
        return InputError(f"{place} {cause}: {quote(self._line)}.{remedy}")
