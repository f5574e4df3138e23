"""The clerk under test, on a throwaway shop. docs/evaluation.md describes it."""
