"""The plan: rules that a profile states, software brings or a run learns, compiled and applied. Nothing here fetches."""
