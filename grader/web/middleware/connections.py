"""Drops a client that does not finish its headers, or does not read its answer.

uvicorn limits neither: its one timer starts after an answer, and any byte stops it for good.
"""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from grader.web.middleware import patience
from grader.web.middleware.bodies import MAX_BODY_BYTES


class ImpatientConnection(H11Protocol):
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_timer()

    def handle_events(self) -> None:
        super().handle_events()
        self._watch()

    def on_response_complete(self) -> None:
        self._stop_timer()
        super().on_response_complete()
        self._watch()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._watch()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._watch()

    def _watch(self) -> None:
        """Run the timer for as long as the next move is the client's."""
        if self.cycle and not self.cycle.response_complete and not self.flow.write_paused:
            self._stop_timer()
        elif self._timer is None:
            owed = self.transport.get_write_buffer_size()
            if self.conn.their_state is h11.SEND_BODY:
                # A client whose upload was refused reads the reason only after sending the rest.
                owed += MAX_BODY_BYTES
            self._timer = self.loop.call_later(patience.seconds_for(owed), self.transport.abort)

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
