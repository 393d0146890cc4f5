"""How a batch's processes start. Its imports are light, so that Ctrl-C is quiet from the first."""

import signal


def start() -> None:
    # Ctrl-C reaches every process, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from threadpoolctl import threadpool_limits

    import myostage.analysis.job  # noqa: F401  (only libraries that are loaded can be limited)

    # Each core has a process of its own, which NumPy's threads would only compete with.
    threadpool_limits(1)
