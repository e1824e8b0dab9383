"""What the readers share: placed words, a log of mistakes, formulas."""
