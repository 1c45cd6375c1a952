"""Many cases at once: reference tables, and verdicts on other people's values."""
