"""The two operations, `discover` and `resolve`, and the loops that drive them."""
