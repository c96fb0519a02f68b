"""The jobs that users ask for: evaluate, grade and compare."""
