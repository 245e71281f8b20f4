"""Hearing that the terminal window is being closed, or the laptop shut down, in time to make the backup."""

import asyncio
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _CLOSING = (2, 5, 6)  # CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT and CTRL_SHUTDOWN_EVENT

    @contextmanager
    def on_window_close(close: Callable[[], None]) -> Iterator[None]:
        """Call `close` in the running event loop. Windows ends the process when the handler returns, so it waits."""
        loop = asyncio.get_running_loop()

        async def close_in_loop() -> None:
            close()

        @ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)
        def handle(event: int) -> bool:
            if event in _CLOSING:
                asyncio.run_coroutine_threadsafe(close_in_loop(), loop).result()
            return event in _CLOSING

        ctypes.windll.kernel32.SetConsoleCtrlHandler(handle, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handle, False)

else:

    @contextmanager
    def on_window_close(close: Callable[[], None]) -> Iterator[None]:
        """Call `close` in the running event loop, and so never in the middle of a save."""
        loop, numbers = asyncio.get_running_loop(), (signal.SIGHUP, signal.SIGTERM)
        for number in numbers:
            loop.add_signal_handler(number, close)
        try:
            yield
        finally:
            for number in numbers:
                loop.remove_signal_handler(number)
