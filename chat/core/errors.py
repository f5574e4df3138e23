class Refusal(Exception):
    """Something that the chat will not do. The message is a sentence for the person who asked."""

    code = "refused"

    def as_frame(self) -> dict[str, str]:
        return {"type": "error", "code": self.code, "message": str(self)}


class SignInNeeded(Refusal):
    code = "sign_in"


class TooFast(Refusal):
    code = "rate"


class BudgetSpent(Refusal):
    code = "budget"


class NotFound(Refusal):
    code = "not_found"


class Gone(NotFound):
    """The socket's own conversation has been deleted, or has expired."""


class Busy(Refusal):
    code = "busy"
