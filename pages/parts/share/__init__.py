"""Links in and out, and downloads."""
