"""Reads a roster: a class list as a learning system or a spreadsheet saves it."""

from grader.integrations.roster.encodings import ENCODINGS
from grader.integrations.roster.reading import NoAddressesError, Roster, read_roster
from grader.integrations.roster.table import MAX_PEOPLE

__all__ = ["ENCODINGS", "MAX_PEOPLE", "NoAddressesError", "Roster", "read_roster"]
