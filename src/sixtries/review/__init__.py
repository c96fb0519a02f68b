"""Faults, grades and statistics, all derived from records."""
