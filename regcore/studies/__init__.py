"""What refits: validation, penalty choice, checks with repairs, and solver races."""
