"""Cassandra's format for POMDPs, and solvers' files. See docs/developing/formats.md."""
