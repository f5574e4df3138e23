"""The clerk under test, on a throwaway shop. docs/clerk/evaluation.md describes it."""
