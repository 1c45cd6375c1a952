"""Step laws made of independent pieces, and the contour on which their series are summed."""
