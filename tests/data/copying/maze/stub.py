"""Mazes. `#` is a wall, `.` a floor, `S` the start and `G` the goal. A place is (row, column)."""


class MazeError(ValueError):
    pass


def draw(grid, path=()):
    """Given: the maze as text, with a star on each floor of the path."""
    rows = [list(row) for row in grid]
    for row, column in path:
        if rows[row][column] == ".":
            rows[row][column] = "*"
    return "\n".join("".join(row) for row in rows)


def parse(text):
    """(grid, start, goal), where grid is a list of strings. Blank lines are skipped.

    Raise MazeError for rows of unequal length, other characters, or not exactly one S and one G.
    """
    raise NotImplementedError


def shortest_path(grid, start, goal):
    """The places from start to goal, moving up, down, left or right. None if there is no way."""
    raise NotImplementedError


def room_sizes(grid):
    """The size of each connected region that is not wall, largest first."""
    raise NotImplementedError


def dead_ends(grid):
    """The sorted places that are `.` and have exactly one open neighbour."""
    raise NotImplementedError
