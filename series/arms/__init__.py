"""Arms, as the methods see them: the law of the log-likelihood ratio under each state."""
