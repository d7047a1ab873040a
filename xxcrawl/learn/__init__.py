"""Opens siblings, compares them, and keeps the rules that they bear out. Each question is answered in one module."""
