"""Sets made of lines in; out, answers from the cells between their corners."""
