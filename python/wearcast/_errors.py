"""The package's exceptions and warnings."""


class Error(RuntimeError):
    """The work could not be finished, as when a fit diverges or a file cannot be written."""


class InputError(Error, ValueError):
    """The data, the formula or an option is wrong. The message says where, and what to do."""


class RejectedRecordError(InputError):
    """A scorer could not use one record, and can go on with the next.

    `kind` is "unreadable", "duplicate" or "late".
    """

    def __init__(self, reason: str, kind: str = "unreadable") -> None:
        super().__init__(reason)
        self.kind = kind


class WearcastWarning(UserWarning):
    """There is a result, but something in the data or the fit needs a look."""
