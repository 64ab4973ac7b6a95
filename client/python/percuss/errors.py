"""One exception for each error code of the protocol."""

from typing import Any


class PercussError(Exception):
    """A request failed. `code` is the protocol's name for the cause."""

    code = "io_error"


class BadInput(PercussError, ValueError):
    code = "bad_input"


class BadModel(PercussError, ValueError):
    code = "bad_model"


class SolverFailed(PercussError):
    """Another solver may help. `problem` is the unsolved problem in Siconos's format."""

    code = "solver_failed"
    problem: str | None = None


class NotConverged(PercussError):
    """A smaller step may help."""

    code = "not_converged"


class LimitExceeded(PercussError):
    code = "limit"


class TimedOut(PercussError, TimeoutError):
    code = "timed_out"


class Interrupted(PercussError):
    code = "interrupted"


class NoSession(PercussError):
    code = "no_session"


class Denied(PercussError):
    code = "denied"


def from_refusal(refusal: dict[str, Any]) -> PercussError:
    kinds = {kind.code: kind for kind in PercussError.__subclasses__()}
    error = kinds.get(refusal["code"], PercussError)(refusal["message"])
    error.code = refusal["code"]
    if isinstance(error, SolverFailed):
        error.problem = refusal.get("problem")
    return error
