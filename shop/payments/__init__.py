"""Charges and refunds, through gateways."""
