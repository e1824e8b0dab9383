"""What is certain of a model's rules and sets. Warnings report it, and simplification uses it."""
