"""What the package raises."""


class MirrorlabError(Exception):
    """The base of InputError and RunError."""

    __module__ = "mirrorlab"


class InputError(MirrorlabError, ValueError):
    """A scenario, a file or an argument is wrong. `file` and `line` say where, if that is known."""

    __module__ = "mirrorlab"

    def __init__(self, cause: str, fix: str | None = None, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, fix, file, line)
        self.cause = cause
        self.fix = fix or None
        self.file = file or None
        self.line = line or None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return (f"{place}: " if place else "") + self.cause + (f"; fix: {self.fix}" if self.fix else "")


class RunError(MirrorlabError, RuntimeError):
    """The run could not be carried out: it crashed or timed out, or a file could not be written."""

    __module__ = "mirrorlab"


class MirrorlabWarning(UserWarning):
    """An answer may not mean what it seems to."""

    __module__ = "mirrorlab"
