"""Decides which column holds what: by the instructor's choice, else by cells and headers."""

import re
from collections.abc import Mapping

from grader.errors import UsageError
from grader.integrations.roster.cells import address, holds_address
from grader.integrations.roster.headers import (
    is_known_for_addresses,
    is_of_another,
    named_columns,
    spelling,
)
from grader.integrations.roster.table import Table

_NAME = re.compile(r"[^\W\d_]+(?:[-'’., ]+[^\W\d_]+)+\.?")  # noqa: RUF001
_PRIVATE = re.compile("personal|privat|home|alternat", re.IGNORECASE)


class Columns:
    def __init__(self, table: Table, choices: Mapping[str, str]) -> None:
        self._table = table
        self.headers = table.header or [""] * table.width
        self.notes: list[str] = []
        """What was a guess, for the instructor to look at."""
        self._named = named_columns(table.header)
        if table.header and not self._named:
            self.notes.append(
                f"The row `{', '.join(table.header)[:80]}` was taken for the header. "
                "If it is a student, put a header above it."
            )
        chosen = {field: self._index(text) for field, text in choices.items() if text}
        taken = {at for field, at in chosen.items() if field not in ("email", "login")}
        self.of = {field: at for field, at in self._named.items() if at not in taken}
        if "student_id" not in chosen:
            self._drop_row_numbers()
        if chosen.get("name") is not None:
            chosen = {"first": None, "last": None} | chosen
        elif chosen.get("first") is not None and chosen.get("last") is not None:
            chosen = {"name": None} | chosen
        self.of = {field: at for field, at in {**self.of, **chosen}.items() if at is not None}
        if "email" not in chosen:
            self._find_addresses()
        elif (at := chosen["email"]) is not None and self._holds_user_names(at):
            self.of["login"] = at
        if "email" not in self.of and "login" in self.of:
            self.of["email"] = self.of["login"]
        if not (self.of.keys() | chosen.keys()) & {"name", "first", "last"}:
            self._find_names()

    @property
    def takes_domain(self) -> bool:
        """A domain is added only to user names, and never to what stands in for an address."""
        return self.of["email"] == self.of.get("login")

    def label(self, at: int) -> str:
        return f"{at + 1} ({self.headers[at][:60]})" if self.headers[at] else str(at + 1)

    def _index(self, choice: str) -> int | None:
        """A column by its header, or by its number from 1. The number 0 stands for none."""
        if re.fullmatch("[0-9]{1,4}", choice) and int(choice) <= len(self.headers):
            return int(choice) - 1 if int(choice) else None
        found = [at for at, text in enumerate(self.headers) if text.casefold() == choice.casefold()]
        if len(found) != 1:
            known = ", ".join(map(self.label, range(min(len(self.headers), 30))))
            raise UsageError(f"{choice[:80]!r} is not one column. Give a number from: {known}.")
        return found[0]

    def _addresses(self, at: int) -> int:
        return len({address(c).lower() for c in self._table.column(at) if holds_address(c)})

    def _holds_user_names(self, at: int) -> bool:
        return at != self._named.get("email") and not self._addresses(at)

    def _find_addresses(self) -> None:
        counts = {at: n for at in range(len(self.headers)) if (n := self._addresses(at))}
        titled, login = self._named.get("email"), self.of.get("login")
        theirs = [at for at in counts if not is_of_another(self.headers[at])]
        if titled is not None:
            # Addresses under Section, or under nothing, were pushed there by an unquoted comma.
            others = set(self._named.values()) - {titled, login}
            theirs = [at for at in theirs if self.headers[at] and at not in others]
        if login is not None:
            enough = len(self._table.column(login)) / 2
            theirs = [at for at in theirs if at in (titled, login) or counts[at] > enough]
        if theirs:
            most = max(counts[at] for at in theirs)
            best = self.of["email"] = max(
                theirs,
                key=lambda at: (
                    2 * counts[at] >= most,
                    not _PRIVATE.search(self.headers[at]),
                    at == titled,
                    counts[at],
                    -at,
                ),
            )
            if rest := [self.label(at) for at in counts if at != best]:
                self.notes.append(
                    f"The addresses are from column {self.label(best)}. "
                    f"There are others in column {' and '.join(rest[:5])}."
                )
            elif best != login and not is_known_for_addresses(self.headers[best]) and self._named:
                self.notes.append(
                    f"The addresses are from column {self.label(best)}. "
                    "Check that they are the students' own."
                )
        elif login is not None:
            self.of["email"] = login
        elif titled is not None:
            self.notes.append(
                f"Column {self.label(titled)} has no address. "
                "If it holds user names, choose it as their column and give a domain."
            )

    def _drop_row_numbers(self) -> None:
        at = self.of.get("student_id")
        if at is None or spelling(self.headers[at]) != "id":
            return
        cells = self._table.column(at)
        numbers = [int(cell) for cell in cells if re.fullmatch("0|[1-9][0-9]{0,3}", cell)]
        is_form = "completiontime" in map(spelling, self.headers)
        if is_form or (len(numbers) == len(cells) > 0 and max(numbers) < 2 * len(cells) + 50):
            del self.of["student_id"]
            self.notes.append(
                f"Column {self.label(at)} seems to number the rows, so it is not used as an id."
            )

    def _find_names(self) -> None:
        def holds_names(cells: list[str]) -> bool:
            names = {cell for cell in cells if " " in cell and _NAME.fullmatch(cell[:200])}
            return 2 * len(names) > len(self._table.rows)

        unused = [at for at in range(len(self.headers)) if at not in self.of.values()]
        likely = [at for at in unused if holds_names(self._table.column(at))]
        if len(likely) == 1 and not is_of_another(self.headers[likely[0]]):
            self.of["name"] = likely[0]
        elif unused:
            self.notes.append("No column of names was recognized. Choose it, if there is one.")
