"""A model and boxes of inputs in; out, bounds on its outputs that hold all over each box."""
