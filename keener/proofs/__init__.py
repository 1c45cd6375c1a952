"""Support for proofs: certificates, their checker, and statements over ranges."""
