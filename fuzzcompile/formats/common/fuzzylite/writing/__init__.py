"""A model in; out, its names, terms and rules as fuzzylite reads them, in any of its formats."""
