"""What every method runs on: the clock, the prices and the scheduler."""
