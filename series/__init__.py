"""From an experiment to an enclosure: the methods, their bounds and the chooser."""
