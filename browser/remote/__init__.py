"""Browsers that run somewhere else."""
