"""The Wiener–Hopf factors of a step law: by roots, by a contour, and by cones."""
