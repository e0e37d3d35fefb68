"""Why a model call gave no reply. None of these is ever held against the model."""

from humanbase.errors import UserError

CARRY_ON = "Run the same command again to carry on where it stopped."
INTERRUPTED = f"Interrupted. {CARRY_ON}"


class ModelError(UserError):
    """The message has been cleared of the key."""


class ModelFaultError(ModelError):
    """This call failed, and others may still succeed."""


class RefusedRequestError(ModelFaultError):
    """The server does not accept this request, and may accept another."""


class FatalModelError(ModelError):
    """No call can succeed until the user changes something."""


class BudgetReachedError(ModelError):
    """The tokens or money allowed are spent."""
