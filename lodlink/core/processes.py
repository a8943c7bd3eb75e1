"""Child processes that do not outlive their parent."""

import multiprocessing
import os
import threading


def exit_with_parent() -> None:
    """Have a process of `multiprocessing` end when its parent does, even if that is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
