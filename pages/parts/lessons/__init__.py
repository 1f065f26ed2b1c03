"""The lessons of the Learn page, one to a file. Each uses its own small example, never the visitor's data."""
