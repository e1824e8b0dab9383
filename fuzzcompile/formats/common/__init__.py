"""What the formats share: placed words, a log of mistakes, and fuzzylite's notation."""
