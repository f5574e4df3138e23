"""Results, approvals, forms and replies as HTML."""
