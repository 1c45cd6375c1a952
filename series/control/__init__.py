"""What every method runs on: time, costs, the chooser and proved numerical tools."""
