"""The choices that every page shares."""
