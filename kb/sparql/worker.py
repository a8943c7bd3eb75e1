"""The main loop of a worker process, and the framing of the messages on its socket."""

import os
import pickle
import resource
import select
import signal
import socket
import sys
import threading
import time
import traceback
from importlib import import_module
from io import BytesIO
from types import ModuleType
from typing import Any, BinaryIO

from lodlink.core.caller import current_caller
from lodlink.core.errors import InputError, LimitError, LodlinkError, StorageError
from lodlink.core.memory import release_memory
from lodlink.core.rdf_syntax import one_line
from lodlink.core.settings import MIB, Settings
from lodlink.kb.sparql.session import Session, heap_bytes
from lodlink.kb.store.knowledge_base import KnowledgeBase

_SMALL_MESSAGE_BYTES = 1 << 16
# A result is copied as it is unpickled, and some are then parsed into terms.
_MEMORY_PER_BYTE = 6
_PAUSE_S = 0.5
_IDLE_S = 60
_SLOW_S = 0.2
# A heap seldom shrinks, so a worker that has grown past this makes way for a new one.
_RETIRING_HEAP_BYTES = 1024 * MIB


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A knowledge base arrives as a new one over the same folder."""
        if isinstance(value, KnowledgeBase):
            return KnowledgeBase, (value.folder, value.starter, value.derive)
        if isinstance(value, ModuleType):
            return import_module, (value.__name__,)
        return NotImplemented


def send(channel: socket.socket, message: object) -> None:
    """Send one message."""
    buffer = BytesIO()
    _Pickler(buffer).dump(message)
    channel.sendall(buffer.tell().to_bytes(8) + buffer.getbuffer())


def receive(stream: BinaryIO) -> Any:
    """Wait for one message. Raise EOFError if the other side is gone."""
    size = int.from_bytes(stream.read(8))
    if size > _SMALL_MESSAGE_BYTES:
        current_caller.get().reserve(size * _MEMORY_PER_BYTE)
    data = stream.read(size)
    if not size or len(data) < size:
        raise EOFError
    return pickle.loads(data)


def main() -> None:
    """Run the jobs that arrive on the inherited socket, until the parent closes standard input or dies."""
    channel = socket.socket(fileno=int(sys.argv[1]))
    stream = channel.makefile("rb")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    settings, niceness = receive(stream)
    os.nice(niceness)
    session = Session(settings)
    waiting = select.poll()
    waiting.register(channel, select.POLLIN)
    while True:
        job, arguments = receive(stream)
        started = time.monotonic()
        value = error = None
        try:
            value = job(session, *arguments)
        except Exception as raised:
            error = _explained(raised, session)
        retires = time.monotonic() - started > _SLOW_S and heap_bytes() > _RETIRING_HEAP_BYTES
        send(channel, (value, error, retires))
        del arguments, value
        if not waiting.poll(_PAUSE_S * 1000):
            release_memory()
            if not waiting.poll(_IDLE_S * 1000):
                session.close()


def _explained(error: Exception, session: Session) -> Exception:
    match error:
        case LodlinkError():
            return type(error)(str(error))
        case SyntaxError():
            return InputError(f"Not valid SPARQL: {one_line(error.msg)}")
        case MemoryError():
            return out_of_memory(session.settings)
        case OSError():
            return StorageError(f"The store failed: {one_line(str(error))}")
        case RuntimeError() | UnicodeError():
            return InputError(f"The request cannot be carried out: {one_line(str(error))}")
    return RuntimeError(f"A worker failed:\n{traceback.format_exc()}")


def out_of_memory(settings: Settings) -> LimitError:
    """Return the error of a job that reached its limit of memory."""
    return LimitError(f"The request needs too much memory ({settings.cite('query_memory_limit_bytes')}).")


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)
