"""Finding a free machine that works, among those that the settings name."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

from gui_gym.controllers.machines import Lease, Machine, UnreachableError, free_leases
from gui_gym.errors import BackendError, SetupError
from gui_gym.settings import Settings


class Pool[MachineT: Machine, GuestT](ABC):
    """Holds one machine for one env, and swaps it for another once it fails."""

    noun: ClassVar[str]
    how_to_reach: ClassVar[str]

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lease: Lease[MachineT] | None = None
        self._has_worked = False
        self.guest: GuestT | None = None

    @abstractmethod
    def machines(self) -> Sequence[MachineT]:
        """Return the machines to choose from. There must be one."""

    @abstractmethod
    def _connect(self, machine: MachineT, held: GuestT | None) -> GuestT:
        """Make a machine ready for an episode. `held` is its guest of the last one."""

    @abstractmethod
    def _has_failed(self, guest: GuestT) -> bool: ...

    @abstractmethod
    def _answers(self, machine: MachineT) -> bool: ...

    @abstractmethod
    def _can_be_revived(self, machine: MachineT) -> bool: ...

    def bring_up(self) -> tuple[MachineT, GuestT]:
        """Return a machine that answers, restored if it can be."""
        if self.guest and self._has_failed(self.guest):
            self.release()
        if self._lease:
            return self._open(self._lease)
        machines = self.machines()
        deadline = time.monotonic() + self._settings.timeout
        failures: list[BackendError] = []
        for lease in free_leases(machines):
            try:
                return self._open(lease)
            except BackendError as error:
                failures.append(error)
            if time.monotonic() > deadline:
                break
        raise self._why_none(len(machines), failures) from next(iter(failures), None)

    def release(self) -> None:
        """Give the machine back."""
        if self._lease:
            self._lease.release(has_failed=not self.guest or self._has_failed(self.guest))
        self._lease = self.guest = None

    def count(self) -> int:
        """Return how many envs can run now: one on each free machine that is or can be up."""
        leases = list(free_leases(self.machines()))
        with ThreadPoolExecutor(len(leases) or 1) as threads:
            answers = list(threads.map(self._answers, [each.machine for each in leases]))
        count = 0
        for lease, has_answered in zip(leases, answers, strict=True):
            count += has_answered or self._can_be_revived(lease.machine)
            lease.release(has_failed=not has_answered)
        return count

    def _open(self, lease: Lease[MachineT]) -> tuple[MachineT, GuestT]:
        held = self.guest
        self._lease, self.guest = lease, None
        try:
            self.guest = self._connect(lease.machine, held)
        finally:
            if self.guest is None:
                self.release()
        self._has_worked = True
        return lease.machine, self.guest

    def _why_none(self, listed: int, failures: Sequence[BackendError]) -> Exception:
        causes = "; ".join(map(str, failures[:5]))
        unreachable = sum(isinstance(each, UnreachableError) for each in failures)
        if not self._has_worked and unreachable == listed:
            return SetupError(f"{causes}. {self.how_to_reach}")
        if failures:
            return BackendError(causes)
        kind = BackendError if self._has_worked else SetupError
        return kind(
            f"every {self.noun} ({listed}) is in use by another env, and none is ever shared. "
            f"Run fewer envs, or list more {self.noun}s in a machines file"
        )
