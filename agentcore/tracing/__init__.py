"""A record of each turn's steps, and its way to OpenTelemetry."""
