class Refusal(Exception):
    """Something that the chat will not do. The message is a sentence for the person who asked."""

    code = "refused"


class SignInNeeded(Refusal):
    code = "sign_in"


class TooFast(Refusal):
    code = "rate"


class BudgetSpent(Refusal):
    code = "budget"


class NotFound(Refusal):
    code = "not_found"


class Busy(Refusal):
    code = "busy"
