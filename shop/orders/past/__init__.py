"""Orders from before the move to this shop: history to look at, and nothing else."""
