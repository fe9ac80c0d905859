"""Frozen messages, results, configuration, errors and URL rules. No I/O."""
