"""The `fuzzcompile` program: the command line, in a process that Ctrl-C ends cleanly at any moment.

Libraries turn an interrupt into errors of their own, or swallow it in a callback, so the signal
itself is remembered. Nothing slow is imported before that is arranged.
"""

import gc
import signal
import sys

GC_THRESHOLD = 100_000  # a model is millions of small objects, and hardly any is garbage

_received: list[int] = []


def _interrupt(number: int, _frame: object) -> None:
    _received.append(number)
    raise KeyboardInterrupt


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    if not _received:
        sys.__unraisablehook__(lost)
    elif isinstance(lost.exc_value, KeyboardInterrupt):
        from threading import Timer

        again = Timer(0.02, signal.raise_signal, _received[:1])
        again.daemon = True
        again.start()


def run() -> None:
    signals = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    for number in signals:
        signal.signal(number, _interrupt)
    sys.unraisablehook = _interrupt_again
    gc.set_threshold(GC_THRESHOLD)
    try:
        try:
            from fuzzcompile.cli import main

            main(prog_name="fuzzcompile")
        finally:
            for number in signals:
                signal.signal(number, signal.SIG_DFL)  # nothing is left to tidy up
    except BaseException:
        if not _received:
            raise
        print("interrupted", file=sys.stderr)
        sys.exit(128 + _received[0])


if __name__ == "__main__":
    run()
