"""The one place that knows the shop, the chat and agentcore together."""
