"""Shares the database among requests. One that waits holds no turn, connection or thread.

Places are always taken in one order, so that no two requests can wait for each other: the
student's, the address's, one for hashing, and last the turn itself.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self
from weakref import WeakValueDictionary

from anyio import to_thread
from sqlalchemy.orm import Session

MAX_TURNS = 12
"""The most requests that use the database at once.

A request holds a connection while it waits for a thread. With more requests than connections,
every thread could be waiting for a connection.
"""
MAX_SHARE = 2
"""The most turns of one student, and the most places of one address in the line for hashing."""
MAX_HASHING = 2


class Turns:
    def __init__(self) -> None:
        self.database = asyncio.Semaphore(MAX_TURNS)
        self.hashing = asyncio.Semaphore(MAX_HASHING)
        self._shares: WeakValueDictionary[int | str, asyncio.Semaphore] = WeakValueDictionary()

    def share_of(self, user_or_address: int | str) -> asyncio.Semaphore:
        return self._shares.setdefault(user_or_address, asyncio.Semaphore(MAX_SHARE))


class Turn:
    """One request's use of the database."""

    def __init__(self, turns: Turns, db: Session) -> None:
        self.db = db
        self._turns = turns
        self._held: list[asyncio.Semaphore] = []
        """In the order of taking, so the turn itself is the last."""

    async def __aenter__(self) -> Self:
        await self._take(self._turns.database)
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await to_thread.run_sync(self.db.close)
        finally:
            self._release_all()

    async def claim_share(self, user_id: int) -> bool:
        """Count this turn as one of a student's. Returns whether it had to wait."""
        return await self._claim(self._turns.share_of(user_id))

    async def claim_hashing(self, address: str) -> None:
        await self._claim(self._turns.share_of(address))
        await self._claim(self._turns.hashing)

    @asynccontextmanager
    async def given_up(self) -> AsyncIterator[None]:
        """Hold nothing for a while."""
        await self._free_connection()
        places = list(self._held)
        self._release_all()
        yield
        await self._take(*places)

    async def _claim(self, place: asyncio.Semaphore) -> bool:
        if not place.locked():
            await place.acquire()
            self._held.insert(-1, place)
            return False
        await self._free_connection()
        self._held.pop().release()
        await self._take(place, self._turns.database)
        self.db.expire_all()
        return True

    async def _free_connection(self) -> None:
        if self.db.in_transaction():
            await to_thread.run_sync(self.db.commit)

    async def _take(self, *places: asyncio.Semaphore) -> None:
        for place in places:
            await place.acquire()
            self._held.append(place)

    def _release_all(self) -> None:
        while self._held:
            self._held.pop().release()
