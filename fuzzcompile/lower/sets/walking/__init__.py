"""Any sets and operators in; out, answers from a walk along the aggregated set."""
