"""One page in; every rule that could be right out, in order of promise. Nothing here does I/O or runs a script."""
