def warm_up() -> None:
    """Do the slow work once, before the first visitor."""
