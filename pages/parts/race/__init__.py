"""The parts of the Solvers page."""
