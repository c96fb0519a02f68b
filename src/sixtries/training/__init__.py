"""Training data, and recipes that train a model on it."""
