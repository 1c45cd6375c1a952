"""From a walk to an interval: the methods, their bounds and the scheduler."""
