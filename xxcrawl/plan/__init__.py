"""The plan: the rules of a profile, of known software or of a run's learning. Nothing here fetches."""
