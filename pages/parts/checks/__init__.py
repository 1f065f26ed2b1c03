"""The tabs of the Checks page."""
