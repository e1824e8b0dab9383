"""fuzzylite's notation, which it uses in its FCL and `.fis` files as well as in FLL."""
