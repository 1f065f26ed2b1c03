"""Design + objective to Solution."""
