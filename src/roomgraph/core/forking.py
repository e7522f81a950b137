"""Keeping a fork from happening in the middle of another thread's work."""

import os
import sys
from threading import RLock

no_fork = RLock()
"""A fork waits for whoever holds this. A child inherits other threads' locks held, such as an import's, and hangs."""

if sys.platform != "win32":
    os.register_at_fork(before=no_fork.acquire, after_in_parent=no_fork.release, after_in_child=no_fork.release)
