"""Sets of any shape in; out, answers from tables and nodes that are fitted while compiling."""
