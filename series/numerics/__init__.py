"""Arithmetic with proved errors that the libraries lack."""
