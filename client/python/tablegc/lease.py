"""A job's lease on its working tables."""

import datetime
import logging
import os
import threading
import time
from collections.abc import Callable
from types import TracebackType

import grpc

from tablegc.connection import Connection, to_proto
from tablegc.errors import Error, LeaseLost
from tablegc.names import Names, split_into_calls
from tablegc.v1 import table_service_pb2 as api

_log = logging.getLogger("tablegc")

_LONGEST_RENEWAL = 10.0  # Seconds. This also bounds how long release() waits for a renewal.
_LONGEST_PAUSE = 1.0


class Lease:
    """Keeps tables from being collected while a job runs. Client.lease() makes one.

    A thread renews the lease every third of its ttl. Leaving the `with` block releases the lease,
    which makes the tables due. If the process dies, they are due once the ttl has passed.
    """

    def __init__(
        self,
        connection: Connection,
        terms: api.RegisterTablesRequest,
        ttl: datetime.timedelta,
        on_lost: Callable[[LeaseLost], object] | None,
    ) -> None:
        self._connection = connection
        self._terms = terms
        self._ttl = ttl
        self._on_lost = on_lost
        self._process = os.getpid()
        self._keep_failed = False
        self._released = threading.Event()
        self._lock = threading.Lock()  # Guards the attributes below.
        self._end: float | None = None  # By time.monotonic(). None while nothing is leased.
        self._loss: LeaseLost | None = None
        self._last_error: Error | None = None
        # Held during each call that changes the lease, so that no call can overtake another.
        self._calling = threading.Lock()
        self._renewer = threading.Thread(target=self._keep_alive, name="tablegc", daemon=True)
        self._renewer.start()

    @property
    def owner(self) -> str:
        """The job's name, under which the service lists the tables."""
        return self._terms.owner

    @property
    def lost(self) -> bool:
        """True once the tables may have been collected. It never becomes False again."""
        return self._find_loss() is not None

    def check(self) -> None:
        """Raises LeaseLost if the lease is lost."""
        if loss := self._find_loss():
            raise LeaseLost(str(loss), loss.code)

    def add(self, tables: Names = (), *, schemas: Names = ()) -> None:
        """Puts more tables or whole schemas under the lease. They must exist already."""
        for some_tables, some_schemas in split_into_calls(tables, schemas):
            self._check_open()
            request = api.RegisterTablesRequest(tables=some_tables, whole_schemas=some_schemas)
            request.MergeFrom(self._terms)
            sent = time.monotonic()
            self._connection.call(request, api.RegisterTablesResponse)
            if time.monotonic() - sent > self._ttl.total_seconds() / 3:
                # The call was slow, so a ttl counted from `sent` would end much earlier than the
                # service's. A renewal gives a recent time to count from.
                sent = time.monotonic()
                self._connection.call(self._renewal(), api.RenewLeasesResponse)
            # Registering also renews every other table that is leased under this owner.
            self._acknowledge(sent)

    def keep(self, tables: Names = (), *, schemas: Names = ()) -> None:
        """Takes tables out of the lease, such as the job's result. Only the rules then apply.

        If this fails, the end of the lease makes none of the job's tables due, so that the result
        is not lost. On a lost lease it keeps the tables if they still exist, and then raises.
        """
        if self._released.is_set():
            self._check_open()
        with self._calling:
            try:
                for some_tables, some_schemas in split_into_calls(tables, schemas):
                    request = api.UnregisterTablesRequest(
                        database=self._terms.database,
                        tables=some_tables,
                        whole_schemas=some_schemas,
                        keep_from_owner=self.owner,
                    )
                    self._connection.call(request, api.UnregisterTablesResponse)
            except BaseException:
                self._keep_failed = True
                self.check()
                raise
            self.check()
            try:
                self._connection.call(self._renewal(), api.RenewLeasesResponse)
            except Error as error:
                if error.code != grpc.StatusCode.NOT_FOUND:
                    raise
                with self._lock:  # The lease has no table left, which is no loss.
                    self._end = None

    def release(self) -> None:
        """Makes the tables due now.

        A lost lease releases nothing, because another process may have taken over the owner's name.
        A forked child releases nothing either, because its parent may still be using the tables.
        """
        if os.getpid() != self._process or not self._stop():
            return
        database, lost = self._terms.database, self.lost
        with self._lock:
            self._end = None
        if self._keep_failed:
            forget = api.UnregisterTablesRequest(database=database, owner=self.owner)
            self._connection.call(forget, api.UnregisterTablesResponse)
            _log.warning("a table could not be kept, so all tables of %s stay", self.owner)
        elif not lost:
            request = api.ReleaseLeasesRequest(database=database, owner=self.owner)
            self._connection.call(request, api.ReleaseLeasesResponse)

    def abandon(self) -> None:
        """Stops the renewals without a release, so that the tables stay for at most the ttl."""
        if self._keep_failed:
            # release() now unregisters the tables. Otherwise the lease would run out, and the
            # table that could not be kept would be collected.
            self.release()
        self._stop()
        self._find_loss()
        with self._lock:
            self._end = None

    def __enter__(self) -> "Lease":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            self.release()
        except Error as failure:
            # The tables fall due anyway when the ttl has passed. That includes any table for which
            # keep() has failed.
            _log.warning("the lease of %s was not released: %s", self.owner, failure)
        if error is None:
            self.check()

    def _stop(self) -> bool:
        """Ends the renewals. Returns True if anything is leased."""
        self._released.set()
        # A renewal that came after the release would keep the tables for another ttl.
        if threading.current_thread() is not self._renewer:
            self._renewer.join()
        return self._end is not None

    def _check_open(self) -> None:
        self.check()
        if self._released.is_set():
            raise Error(f"the lease of {self.owner} has ended", grpc.StatusCode.FAILED_PRECONDITION)

    def _find_loss(self) -> LeaseLost | None:
        with self._lock:
            if self._loss is None and self._end is not None and time.monotonic() >= self._end:
                cause = f": {self._last_error}" if self._last_error else ""
                self._loss = LeaseLost(
                    f"the lease of {self.owner} is lost, since no renewal was acknowledged for "
                    f"{self._ttl}{cause}",
                    grpc.StatusCode.DEADLINE_EXCEEDED,
                )
            return self._loss

    def _acknowledge(self, sent: float) -> None:
        """Records that the service has extended the lease.

        The ttl is counted from when the request was sent. The service starts counting later, so
        the client never believes that a lease lasts longer than it does.
        """
        self._find_loss()
        with self._lock:
            self._end = max(self._end or sent, sent + self._ttl.total_seconds())
            self._last_error = None

    def _renewal(self) -> api.RenewLeasesRequest:
        return api.RenewLeasesRequest(
            database=self._terms.database, owner=self.owner, ttl=to_proto(self._ttl)
        )

    def _keep_alive(self) -> None:
        """Renews the lease until it is released or abandoned. This is the lease's thread.

        The renewals go on after the lease is lost, since the service may have kept the tables.
        """
        ttl = self._ttl.total_seconds()
        told = False
        while not self._released.wait(min(ttl / 10, _LONGEST_PAUSE)):
            if not self._calling.acquire(blocking=False):
                continue
            try:
                if self._end is not None and self._end - time.monotonic() <= ttl * 2 / 3:
                    self._renew(min(ttl / 3, _LONGEST_RENEWAL))
            finally:
                self._calling.release()
            if not told and (loss := self._find_loss()):
                told = True
                self._tell(loss)

    def _renew(self, timeout: float) -> None:
        sent = time.monotonic()
        try:
            self._connection.attempt(self._renewal(), api.RenewLeasesResponse, timeout)
        except Error as error:
            with self._lock:
                self._last_error = error
                if error.code == grpc.StatusCode.NOT_FOUND:
                    self._end = None
                    self._loss = self._loss or LeaseLost(
                        f"the lease of {self.owner} is lost: {error}", error.code
                    )
        else:
            self._acknowledge(sent)

    def _tell(self, loss: LeaseLost) -> None:
        _log.error("%s", loss)
        try:
            if self._on_lost:
                self._on_lost(loss)
        except Exception:
            _log.exception("on_lost has failed")  # The renewals must go on all the same.
