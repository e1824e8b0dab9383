"""The numeric IR and its optimiser. Nothing here knows what a fuzzy set is.

`builder` records steps, folding constants and sharing equal ones as it goes; `prune` drops dead
code; `lanes` turns a kernel for one row into loops over a block of rows; `parts` cuts a long
kernel into functions, and `straighten` unrolls one into plain steps.
"""
