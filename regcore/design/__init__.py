"""Spec (what the user asked) + Table -> Encoding (what was learnt) -> Design (what solvers see)."""
