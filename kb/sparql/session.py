"""What a worker keeps between jobs: the open store, and the limits that the kernel enforces on it."""

import resource
import signal
from pathlib import Path

from lodlink.core.memory import release_memory
from lodlink.core.settings import Settings
from lodlink.kb.sparql.dataset import Dataset
from lodlink.kb.store.generation import Generation

_MEMORY_STATUS = Path("/proc/self/statm")


def heap_bytes() -> int:
    """Return this process's private memory on Linux, the one system that can limit it, and else 0."""
    if not _MEMORY_STATUS.exists():
        return 0
    return int(_MEMORY_STATUS.read_bytes().split()[5]) * resource.getpagesize()


class Limits:
    """A block that ends the process if it takes too much time or memory. Oxigraph cannot be interrupted."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._outside = resource.getrlimit(resource.RLIMIT_DATA)
        self.rebase()

    def rebase(self) -> None:
        """Count memory from what is in use now."""
        baseline = heap_bytes()
        soft, hard = self._outside
        allowed = baseline + self._settings.query_memory_limit_bytes
        is_tighter = baseline > 0 and (soft == resource.RLIM_INFINITY or allowed < soft)
        self._inside = (allowed, hard) if is_tighter else self._outside

    def __enter__(self) -> None:
        resource.setrlimit(resource.RLIMIT_DATA, self._inside)
        signal.setitimer(signal.ITIMER_REAL, self._settings.query_time_limit_s)

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        resource.setrlimit(resource.RLIMIT_DATA, self._outside)


class Session:
    """The state of one worker, which every job gets as its first argument."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limits = Limits(settings)
        self.close()

    def close(self) -> None:
        """Let go of the generation, so that it can be cleaned up."""
        self._folder = ""
        self._datasets: dict[bool, Dataset] = {}
        self._generation: Generation | None = None
        release_memory()

    def dataset(self, folder: str, owner: bool) -> Dataset:
        """Return a reader's view of the generation in a folder."""
        if folder != self._folder:
            self.close()
            self._generation = Generation(Path(folder))
            self._datasets = {role: Dataset(self._generation.store, owner=role) for role in (False, True)}
            self._folder = folder
            self.limits.rebase()
        return self._datasets[owner]
